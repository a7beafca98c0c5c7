import type { ModelRequest } from "./dialect.ts";

// Anthropic's and OpenAI's protocols nest their content alike, and name their parts differently, so
// one table serves them all. A tool call's arguments are never entered: they are text, whatever they
// look like.

type Part = Record<string, unknown>;

/** What a request holds that is not billed as the text that it shows. */
export interface Content {
  /** The images, each in base64. */
  images: string[];
  /** The parts that hold documents. */
  documents: Part[];
  /** The characters of the request that images and documents take. */
  encoded: number;
  /** The tools whose definitions the provider writes out again, once for each mention. */
  toolMentions: string[];
  /** The request names reasoning that the provider has stored. */
  recalls: boolean;
}

type Kind =
  | { kind: "text"; inner?: unknown }
  | { kind: "image" | "document"; data: string }
  | { kind: "mention"; tool: string }
  | { kind: "refused"; what: string };

const REMOTE: Kind = { kind: "refused", what: "content by URL or file id" };

const TEXT_PARTS = [
  ...["text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal"],
  ...["thinking", "redacted_thinking", "encrypted_content", "compaction"],
  ...["tool_use", "tool_result", "tool_addition", "tool_removal", "search_result"],
];

const PARTS = new Map<unknown, (part: Part) => Kind>([
  ...TEXT_PARTS.map((type) => [type, text] as const),
  ["tool_reference", ({ tool_name }) => ({ kind: "mention", tool: String(tool_name) })],
  ["image", ({ source }) => fromSource("image", fieldsOf(source))],
  ["document", ({ source }) => fromSource("document", fieldsOf(source))],
  ["image_url", ({ image_url: url }) => imageAt(fieldsOf(url).url ?? url)],
  ["input_image", ({ image_url: url, file_id: id }) => (id ? REMOTE : imageAt(url))],
  ["file", ({ file }) => fromFile(fieldsOf(file))],
  ["input_file", fromFile],
]);

/** A request's content, or the first part whose cost has no bound, as with any unknown type. */
export function readContent(request: ModelRequest): Content | { unbounded: string } {
  const turns = [request.messages, request.input, request.instructions].flatMap(partsOf);
  if (turns.some(({ audio }) => audio)) return { unbounded: "audio" };
  if (turns.some(({ type }) => type === "image_generation_call"))
    return { unbounded: "a generated image" };
  const recalls = request.store !== false && turns.some(isStoredReasoning);
  const content: Content = { images: [], documents: [], encoded: 0, toolMentions: [], recalls };

  const parts = [
    ...partsOf(request.system),
    ...turns.flatMap(partsInTurn),
    ...geminiImages(request),
  ];
  // The list grows as nested parts are found.
  for (const part of parts) {
    const found = PARTS.get(part.type)?.(part);
    if (found === undefined) return { unbounded: describeType(part.type) };
    if (found.kind === "refused") return { unbounded: found.what };
    if (found.kind === "text") for (const inner of partsOf(found.inner)) parts.push(inner);
    else if (found.kind === "mention") content.toolMentions.push(found.tool);
    else {
      content.encoded += found.data.length;
      if (found.kind === "image") content.images.push(found.data);
      else content.documents.push(part);
    }
  }
  return content;
}

/** A turn is a message, or an item of Responses, where a tool's result is its `output`. */
function partsInTurn(turn: Part): Part[] {
  const isMedia = /image|file|audio|video/.test(String(turn.type));
  return isMedia ? [turn] : [turn.content, turn.output].flatMap(partsOf);
}

/** Gemini's parts have no type, and its dialect has refused all but texts and images. */
function geminiImages({ contents, systemInstruction }: ModelRequest): Part[] {
  return [contents, systemInstruction]
    .flatMap(partsOf)
    .flatMap(({ parts }) => partsOf(parts))
    .flatMap(({ inlineData }) => partsOf(inlineData))
    .map(({ data }) => ({ type: "image", source: { type: "base64", data } }));
}

function isStoredReasoning({ type, id, encrypted_content: own }: Part): boolean {
  return type === "reasoning" && Boolean(id) && !own;
}

function text({ content }: Part): Kind {
  return { kind: "text", inner: content };
}

function fromSource(kind: "image" | "document", { type, data, content }: Part): Kind {
  if (type === "base64" && typeof data === "string") return { kind, data };
  return kind === "document" && (type === "text" || type === "content")
    ? { kind: "text", inner: content }
    : REMOTE;
}

function imageAt(url: unknown): Kind {
  if (typeof url !== "string" || !url.startsWith("data:")) return REMOTE;
  return { kind: "image", data: url.slice(url.indexOf(",") + 1) };
}

function fromFile({ file_data: data, file_id: id, file_url: url }: Part): Kind {
  if (id || url || typeof data !== "string" || /^\w+:\/\//.test(data)) return REMOTE;
  const [, medium] = /^data:(audio|video)\//i.exec(data) ?? [];
  return medium ? { kind: "refused", what: medium } : { kind: "document", data };
}

function describeType(type: unknown): string {
  return typeof type === "string"
    ? `content of the type "${type.slice(0, 100)}"`
    : "content with no type";
}

function partsOf(value: unknown): Part[] {
  return [value].flat().filter(isPart);
}

function fieldsOf(value: unknown): Part {
  return isPart(value) ? value : {};
}

function isPart(value: unknown): value is Part {
  return typeof value === "object" && value !== null;
}
