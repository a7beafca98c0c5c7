import { imageDimensionsFromData } from "image-dimensions";
import { MAX_PICTURE_BYTES, MediaType, type Picture } from "./pictures.ts";

// Apart from the schemas, which the CDK construct loads, and where this library is not installed.

/** Anthropic refuses more. */
const MAX_SIDE = 8000;

export const TOO_LARGE = "is over the limit of 3 MB for pictures. Crop it, or save it as JPEG";

/** What these bytes are, by their content. A problem is worded to follow the picture's name. */
export function inspectPicture(
  content: Uint8Array,
): Omit<Picture, "id" | "name"> | { problem: string } {
  if (content.length > MAX_PICTURE_BYTES) return { problem: TOO_LARGE };
  const { type, width, height } = imageDimensionsFromData(content) ?? {};
  const mediaType = MediaType.safeParse(`image/${type}`).data;
  if (!mediaType || !width || !height) return { problem: "is not a PNG, JPEG, GIF or WebP image" };
  if (Math.max(width, height) > MAX_SIDE)
    return { problem: `is ${width} by ${height} pixels, and the limit is ${MAX_SIDE} a side` };
  return { mediaType, bytes: content.length, width, height };
}
