import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { inspectPicture } from "../../shared/protocol/inspect-picture.ts";
import { lackOfRoom } from "../../shared/protocol/pictures.ts";

type Part = { type: "text"; text: string } | { type: "image"; mimeType: string; data: string };

/** A tool's result, with only what every provider takes and the gateway can price. */
export type Reply = { content: Part[]; isError: boolean };

export function failure(message: string): Reply {
  return { content: [text(message)], isError: true };
}

export function toReply(result: CallToolResult, redact: (text: string) => string): Reply {
  const { content = [], structuredContent, isError = false } = result;
  const shown: { bytes: number }[] = [];
  const picture = (data: string): Part => {
    const bytes = Buffer.from(data, "base64");
    const found = inspectPicture(bytes);
    if ("problem" in found) return text(`[A picture is left out. It ${found.problem}.]`);
    const lack = lackOfRoom(shown, found.bytes);
    if (lack !== undefined) return text(`[A picture is left out. It ${lack}.]`);
    shown.push(found);
    return { type: "image", mimeType: found.mediaType, data: bytes.toString("base64") };
  };
  const parts = content.map((block) => toPart(block, picture));
  if (structuredContent !== undefined && !content.some(({ type }) => type === "text"))
    parts.push(text(JSON.stringify(structuredContent)));
  return {
    content: parts.map((part) => (part.type === "text" ? text(redact(part.text)) : part)),
    isError,
  };
}

function toPart(block: ContentBlock, picture: (data: string) => Part): Part {
  switch (block.type) {
    case "text":
      return text(block.text);
    case "image":
      return picture(block.data);
    case "audio":
      return text("[A sound is left out.]");
    case "resource_link":
      return text([`${block.name}: ${block.uri}`, block.description ?? []].flat().join("\n"));
    case "resource": {
      const { resource } = block;
      if ("text" in resource) return text(`${resource.uri}:\n${resource.text}`);
      const { mimeType = "", blob, uri } = resource;
      if (mimeType.startsWith("text/")) return text(`${uri}:\n${Buffer.from(blob, "base64")}`);
      return mimeType.startsWith("image/") ? picture(blob) : text(`[${uri} is not text.]`);
    }
  }
}

function text(text: string): Part {
  return { type: "text", text };
}
