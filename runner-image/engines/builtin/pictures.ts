import type { ImagePart, ModelMessage } from "ai";
import pictureDropped from "./prompts/picture-dropped.md";

// Pictures are only ever in the user's messages, since Chat Completions has none in a tool's result.

/** `data` is base64. */
export interface Picture {
  mediaType: string;
  data: string;
}

/** In base64. The gateway takes 5 MB, and the text needs the rest. */
const MAX_CHARACTERS = 4_300_000;
/** In a request with more, Anthropic takes only small ones. */
const MAX_COUNT = 20;

/** The schema of Responses requires this field. */
const DETAIL = { openai: { imageDetail: "auto" } };

export function withPictures(text: string, pictures: Picture[]): ModelMessage {
  if (pictures.length === 0) return { role: "user", content: text };
  const images = pictures.map(
    ({ mediaType, data }): ImagePart => ({
      type: "image",
      image: data,
      mediaType,
      providerOptions: DETAIL,
    }),
  );
  return { role: "user", content: [{ type: "text", text }, ...images] };
}

export function picturesIn(messages: ModelMessage[]): ImagePart[] {
  return messages.flatMap(({ role, content }) =>
    role === "user" && typeof content !== "string"
      ? content.filter((part) => part.type === "image")
      : [],
  );
}

export function replacePictures(
  messages: ModelMessage[],
  isReplaced: (picture: ImagePart) => boolean,
  note: string,
): ModelMessage[] {
  return messages.map((message) => {
    if (message.role !== "user" || typeof message.content === "string") return message;
    const content = message.content.map((part) =>
      part.type === "image" && isReplaced(part) ? ({ type: "text", text: note } as const) : part,
    );
    const texts = content.flatMap((part) => (part.type === "text" ? part.text : []));
    // A server that takes no pictures may take no list of parts either.
    return { ...message, content: texts.length === content.length ? texts.join("\n\n") : content };
  });
}

/**
 * When a request would be too large, keeps only the brief's pictures and the last message's. All
 * others go at once, because each change to the history costs its cache.
 */
export function fitPictures(messages: ModelMessage[]): ModelMessage[] {
  if (fits(picturesIn(messages))) return messages;
  const kept = picturesIn(messages.slice(0, 1));
  for (const picture of picturesIn(messages.slice(1).slice(-1)))
    if (fits([...kept, picture])) kept.push(picture);
  return replacePictures(messages, (picture) => !kept.includes(picture), pictureDropped);
}

function fits(pictures: ImagePart[]): boolean {
  const size = pictures.reduce((sum, { image }) => sum + String(image).length, 0);
  return pictures.length <= MAX_COUNT && size <= MAX_CHARACTERS;
}
