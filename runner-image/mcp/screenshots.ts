import { createHash } from "node:crypto";
import { basename, relative, resolve } from "node:path";
import { inspectPicture } from "../../shared/protocol/inspect-picture.ts";
import {
  lackOfRoom,
  MAX_PICTURE_BYTES,
  MAX_SCREENSHOTS,
  PICTURE_FILE,
  type PictureData,
} from "../../shared/protocol/pictures.ts";
import { readInside } from "../process/read-inside.ts";
import type { Reply } from "./reply.ts";
import type { ToolServer } from "./tool-server.ts";

/** The latest pictures that servers in the sandbox made. Only such a server can see the app. */
export class Screenshots {
  private readonly root: string;
  private readonly kept = new Map<string, { name: string; content: Buffer }>();

  /** `root` is the sandbox's folder. */
  constructor(root: string) {
    this.root = root;
  }

  /** Oldest first. */
  get latest(): PictureData[] {
    return [...this.kept.values()].map(({ name, content }) => {
      return { name, data: content.toString("base64") };
    });
  }

  /** A server that is given a file's name, as Playwright's is, saves its picture and returns none. */
  async watch(
    server: ToolServer,
    cwd: string,
    tool: string,
    input: Record<string, unknown>,
  ): Promise<Reply> {
    const file = Object.values(input)
      .filter((value) => typeof value === "string")
      .find((value) => PICTURE_FILE.test(value));
    const before = await this.read(cwd, file);
    const reply = await server.call(tool, input);
    const after = await this.read(cwd, file);
    const name = `${server.alias}: ${file === undefined ? tool : basename(file)}`;
    const images = reply.content.filter((part) => part.type === "image");
    for (const { data } of images) this.keep(name, Buffer.from(data, "base64"));
    if (after !== undefined && !before?.equals(after)) this.keep(name, after);
    return reply;
  }

  private async read(cwd: string, file: string | undefined): Promise<Buffer | undefined> {
    const path = relative(this.root, resolve(cwd, file ?? ""));
    if (file === undefined || path.startsWith("..")) return undefined;
    const content = await readInside(this.root, path, MAX_PICTURE_BYTES);
    return content === "too large" ? undefined : content;
  }

  private keep(name: string, content: Buffer): void {
    if ("problem" in inspectPicture(content)) return;
    const hash = createHash("sha256").update(content).digest("hex");
    this.kept.delete(hash);
    for (const oldest of this.kept.keys()) {
      const sizes = [...this.kept.values()].map((one) => ({ bytes: one.content.length }));
      if (sizes.length < MAX_SCREENSHOTS && lackOfRoom(sizes, content.length) === undefined) break;
      this.kept.delete(oldest);
    }
    this.kept.set(hash, { name, content });
  }
}
