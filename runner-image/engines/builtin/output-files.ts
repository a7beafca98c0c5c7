import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The files that hold output which is too long for a reply, or which comes after it. */
export class OutputFiles {
  /** The most characters of output in one reply. */
  readonly limit: number;
  private readonly folder: string;
  private count = 0;

  constructor(temporary: string, limit: number) {
    this.folder = join(temporary, "tool-output");
    this.limit = limit;
  }

  /** The folder is made each time, since a command may have emptied the temporary folder. */
  pathOf(name: string): string {
    mkdirSync(this.folder, { recursive: true });
    return join(this.folder, name);
  }

  /** Writes a new file, and gives its path. */
  keep(text: string): string {
    const path = this.pathOf(`${++this.count}.log`);
    writeFileSync(path, text);
    return path;
  }
}
