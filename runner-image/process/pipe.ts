import { execFileSync } from "node:child_process";
import { closeSync, constants, mkdtempSync, openSync, readSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The most that Linux lets a pipe hold, by default. */
const CAPACITY_BYTES = 1 << 20;

/**
 * A real pipe, for a child's output. What Node calls one is a socket, which Linux will not open by
 * name, so `echo > /dev/stderr` would fail.
 */
export class Pipe {
  readonly reader: Socket;
  private readonly readEnd: number;
  private readonly writeEnd: number;

  private constructor(path: string) {
    this.readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    this.writeEnd = openSync(path, constants.O_WRONLY);
    this.reader = new Socket({ fd: this.readEnd, readable: true, writable: false });
  }

  /** Undefined where none is needed, or none can be made: a socket serves nearly every program. */
  static open(spareFolder?: string): Pipe | undefined {
    if (process.platform !== "linux") return undefined;
    return Pipe.openIn(tmpdir()) ?? (spareFolder ? Pipe.openIn(spareFolder) : undefined);
  }

  private static openIn(parent: string): Pipe | undefined {
    let folder: string | undefined;
    try {
      folder = mkdtempSync(join(parent, "pipe-"));
      const path = join(folder, "output");
      const env = { PATH: `/usr/bin:/bin:${process.env.PATH ?? "/usr/local/bin"}` };
      execFileSync("mkfifo", [path], { env, stdio: "ignore" });
      return new Pipe(path);
    } catch {
      return undefined;
    } finally {
      if (folder !== undefined) rmSync(folder, { recursive: true, force: true });
    }
  }

  /** Gives the writing end to what `start` spawns, and keeps no copy, so that the reader can end. */
  handTo<Child>(start: (descriptor: number) => Child): Child {
    try {
      return start(this.writeEnd);
    } finally {
      closeSync(this.writeEnd);
    }
  }

  /** Closes it, and gives what was not yet read. It does not wait for a daemon that holds it open. */
  takeRest(): Buffer {
    if (this.reader.destroyed) return Buffer.alloc(0);
    const buffered: Buffer[] = [];
    this.reader.unpipe();
    while (this.reader.readableLength > 0) buffered.push(this.reader.read());
    const waiting = Buffer.allocUnsafe(CAPACITY_BYTES);
    let length = 0;
    try {
      length = readSync(this.readEnd, waiting);
    } catch {
      // It is empty.
    }
    this.reader.destroy();
    return Buffer.concat([...buffered, waiting.subarray(0, length)]);
  }
}
