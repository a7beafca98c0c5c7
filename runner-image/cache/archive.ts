import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { Transform, type TransformCallback } from "node:stream";
import { text } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import * as z from "zod";
import { clip } from "../../shared/protocol/text.ts";
import { joinPaths } from "../git/git.ts";
import type { Content } from "./contents.ts";
import type { CacheFiles } from "./files.ts";
import { findTied, relocate } from "./relocate.ts";

export const Archive = z.object({
  name: z.string(),
  /** Tar does not notice every archive that is damaged or cut short. */
  crc: z.number(),
  /** The folder that it was packed from, what it has of that, and which files name the folder. */
  root: z.string(),
  paths: z.array(z.string()),
  tied: z.array(z.string()),
});
export type Archive = z.infer<typeof Archive>;

/** No link is followed. */
export async function pack(files: CacheFiles, name: string, content: Content): Promise<Archive> {
  const { root, paths, except } = content;
  const tied = await findTied(content);
  const excluded = except.map((path) => `--exclude=./${path}`);
  const tar = startTar(root, ["-c", ...excluded, "--null", "-T", "-"]);
  tar.child.stdin.end(joinPaths(paths.map((path) => `./${path}`)));
  const output = tar.child.stdout.pipe(new Checksum());
  try {
    await files.write(name, output);
    await tar.succeeded();
    return { name, crc: output.crc, root, paths, tied };
  } finally {
    await tar.end();
  }
}

export async function unpack(files: CacheFiles, archive: Archive, root: string): Promise<void> {
  const { name, crc } = archive;
  // With `-m` the files are newer than the manifests, as make expects of what is installed. Without
  // the last flag, tar would stop reading at the first mark of the archive's end.
  const tar = startTar(root, ["-x", "-m", "--no-same-owner", "--ignore-zeros"]);
  const input = new Checksum();
  // If tar ends early, the rest is read and dropped. This listener must come after that of `pipe`.
  input.pipe(tar.child.stdin).on("close", () => input.resume());
  try {
    if (!(await files.read(name, input))) throw new Error("a file of it has gone");
    await tar.succeeded();
    if (input.crc !== crc) throw new Error("a file of it is damaged");
    relocate(archive.tied, archive.root, root);
  } finally {
    await tar.end();
  }
}

class Checksum extends Transform {
  crc = 0;

  override _transform(chunk: Buffer, _: BufferEncoding, done: TransformCallback): void {
    this.crc = crc32(chunk, this.crc);
    done(null, chunk);
  }
}

interface Tar {
  child: ChildProcessWithoutNullStreams;
  succeeded(): Promise<void>;
  end(): Promise<void>;
}

function startTar(cwd: string, args: string[]): Tar {
  // A Mac's tar would add files of its own.
  const env = { PATH: process.env.PATH, COPYFILE_DISABLE: "1" };
  const child = spawn("tar", ["-f", "-", ...args], { cwd, env });
  child.stdin.on("error", () => undefined);
  const ended = Promise.allSettled([once(child, "exit"), text(child.stderr)]);
  return {
    child,
    async succeeded() {
      const [, said] = await ended;
      if (child.exitCode === 0) return;
      throw new Error(
        `tar failed: ${said.status === "fulfilled" ? clip(said.value.trim(), 500) : ""}`,
      );
    },
    async end() {
      child.kill("SIGKILL");
      await ended;
    },
  };
}
