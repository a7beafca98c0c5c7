import { inspectPicture } from "../../protocol/inspect-picture.ts";
import { lackOfRoom, type Picture, type PictureData } from "../../protocol/pictures.ts";
import { digest } from "./digest.ts";
import type { Blobs } from "./ports.ts";
import { type Refusal, refuse } from "./refusal.ts";

const BASE64 = /^[\w+/\s-]*={0,2}\s*$/;

export interface Album {
  pictures: Picture[];
  /** A sentence for each that is not among them. */
  refused: string[];
}

/** Stores those that are pictures, as far as the limits allow. One that repeats is taken once. */
export async function storePictures(
  blobs: Blobs,
  goal: string,
  given: PictureData[],
): Promise<Album> {
  const album: Album = { pictures: [], refused: [] };
  for (const { name, data } of given) {
    const content = Buffer.from(data, "base64");
    const found = BASE64.test(data) ? inspectPicture(content) : { problem: "is not base64" };
    const text = content.toString("base64");
    const id = digest(text);
    if (album.pictures.some((one) => one.id === id)) continue;
    const problem = "problem" in found ? found.problem : lackOfRoom(album.pictures, found.bytes);
    if ("problem" in found || problem !== undefined) {
      album.refused.push(`${name} ${problem}.`);
      continue;
    }
    await blobs.put(keyOf(goal, id), text);
    album.pictures.push({ id, name, ...found });
  }
  return album;
}

/** Gives another goal the pictures, as far as its limits allow. */
export async function copyPictures(
  blobs: Blobs,
  from: string,
  to: string,
  pictures: Picture[],
): Promise<Picture[]> {
  const given = await Promise.all(
    pictures.map(async ({ id, name }) => ({
      name,
      data: (await blobs.get(keyOf(from, id))) ?? "",
    })),
  );
  return (await storePictures(blobs, to, given)).pictures;
}

/** Its content, as base64. */
export async function readPicture(
  blobs: Blobs,
  goal: string,
  id: string,
): Promise<{ data: string } | Refusal> {
  const data = await blobs.get(keyOf(goal, id));
  return data === undefined ? refuse("not_found", `Goal ${goal} has no such picture.`) : { data };
}

/** Apart from the goal's texts, so that no id can name a hidden scenario. */
function keyOf(goal: string, id: string): string {
  return `goals/${goal}/pictures/${id}`;
}
