import * as z from "zod";
import { clip } from "./text.ts";
import { closedObject } from "./validation.ts";

export const MAX_PICTURES = 10;
/** In all. Each call to a model carries them as base64, and Lambda takes 6 MB at most. */
export const MAX_PICTURE_BYTES = 3_000_000;

export const MediaType = z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]);

export const PICTURE_FILE = /\.(png|jpe?g|gif|webp)$/i;

/** A picture as it is sent. */
export const PictureData = closedObject({
  name: z.string().trim().min(1).max(200),
  data: z.string().describe("PNG, JPEG, GIF or WebP, as base64"),
});
export type PictureData = z.infer<typeof PictureData>;

export const PictureId = z
  .string()
  .regex(/^[0-9a-f]{64}$/)
  .describe("The hash of its content");

/** A picture that is stored with a goal. */
export const Picture = z
  .object({
    id: PictureId,
    name: z.string(),
    mediaType: MediaType,
    bytes: z.number(),
    width: z.number(),
    height: z.number(),
  })
  .meta({ id: "Picture" });
export type Picture = z.infer<typeof Picture>;

/** Of one run of an agent. They are kept in its task's row. */
export const MAX_SCREENSHOTS = 5;

/** A picture that an MCP server in the sandbox made for an agent. */
export const Screenshot = Picture.extend({ by: z.enum(["author", "judge"]) });
export type Screenshot = z.infer<typeof Screenshot>;

/** A picture in the sandbox. */
export const PictureFile = Picture.pick({ name: true, mediaType: true }).extend({
  path: z.string(),
});
export type PictureFile = z.infer<typeof PictureFile>;

/** Why a picture cannot join those that are there already, if it cannot. */
export function lackOfRoom(others: { bytes: number }[], bytes: number): string | undefined {
  if (others.length >= MAX_PICTURES) return `is past the limit of ${MAX_PICTURES} pictures`;
  const total = others.reduce((sum, one) => sum + one.bytes, bytes);
  return total > MAX_PICTURE_BYTES ? "takes the pictures over the limit of 3 MB in all" : undefined;
}

export function describePicture({ name, width, height }: Picture): string {
  return `${name} (${width} by ${height})`;
}

/** As a line on the page of the task `shown`. */
export function describeScreenshot(one: Screenshot & { task: string }, shown: string): string {
  return `${describePicture(one)}, by the ${one.by}${one.task === shown ? "" : ` of ${one.task}`}`;
}

/** A name that is safe in any folder. `at` is the picture's place in its list. */
export function fileNameOf({ name, mediaType }: Picture, at: number): string {
  const stem = clip(name.replace(/\.\w+$/, ""), 60).replace(/[^\p{L}\p{N}]+/gu, "-");
  return `${at + 1}-${stem}.${mediaType.slice("image/".length)}`;
}
