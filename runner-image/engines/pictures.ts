import { join } from "node:path";
import { fileNameOf, type Picture, type PictureFile } from "../../shared/protocol/pictures.ts";
import type { BeatContext } from "../beats/context.ts";
import { list } from "./markup.ts";
import notice from "./notices/pictures.md";

/** Puts stored pictures where the agent can read them, outside the checkout. */
export async function filePictures(
  { lease, sandbox: { volume } }: BeatContext,
  pictures: Picture[] = [],
): Promise<PictureFile[]> {
  const files: PictureFile[] = [];
  for (const [at, picture] of pictures.entries()) {
    const { id, name, mediaType } = picture;
    const { data } = await lease.call((api) => api.readPicture({ params: { picture: id } }));
    const path = join(volume.paths.tmp, `picture-${fileNameOf(picture, at)}`);
    await volume.replaceFile(path, Buffer.from(data, "base64"));
    files.push({ name, mediaType, path });
  }
  return files;
}

export function noticeOfPictures(files: PictureFile[]): string[] {
  const lines = files.map(({ name, path }) => `${path}: ${JSON.stringify(name)}`);
  return list(notice.trim(), lines);
}
