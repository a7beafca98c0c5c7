import { createReadStream } from "node:fs";
import { basename, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { inspectPicture } from "../shared/protocol/inspect-picture.ts";
import { lackOfRoom, MAX_PICTURE_BYTES, type PictureData } from "../shared/protocol/pictures.ts";
import { cannotRead } from "./decode.ts";
import { UsageError } from "./errors.ts";

/** Refuses what the API would, before a large file is read whole or sent. */
export async function readAttachments(paths: string[], cwd: string): Promise<PictureData[]> {
  const taken: (PictureData & { bytes: number })[] = [];
  for (const path of paths) {
    const stream = createReadStream(resolve(cwd, path), { end: MAX_PICTURE_BYTES });
    const content = await buffer(stream).catch(cannotRead(path));
    const data = content.toString("base64");
    if (taken.some((one) => one.data === data)) continue;
    const found = inspectPicture(content);
    const problem = "problem" in found ? found.problem : lackOfRoom(taken, found.bytes);
    if (problem !== undefined) throw new UsageError(`${path} ${problem}.`);
    taken.push({ name: basename(path).slice(-200), data, bytes: content.length });
  }
  return taken.map(({ name, data }) => ({ name, data }));
}
