import * as z from "zod";
import type { Destination } from "./destination.ts";
import type { Dialect, ModelRequest } from "./dialect.ts";
import { imageTokens } from "./images.ts";
import { contextWindowOf } from "./pricing.ts";
import type { ParsedRequest } from "./request.ts";

/** What a provider adds to a prompt by itself. */
const HIDDEN_PROMPT_TOKENS = 600;
/** What a provider adds further, to describe the use of tools. */
const TOOL_PROMPT_TOKENS = 400;
/** For a tool that the request only names, and whose definition the provider supplies. */
const HIDDEN_TOOL_TOKENS = 2000;
/** Anthropic calls its count an estimate, which may be off by a small amount. */
const COUNT_MARGIN = 1.05;
const COUNT_TIMEOUT_MS = 20_000;

const Count = z.object({ input_tokens: z.number().positive() });

interface Route {
  dialect: Dialect;
  destination: Destination;
  headers: Headers;
}

/**
 * The most tokens that a prompt can be billed as. No text takes more than one for each byte. This
 * bound is used however far off a cap is, since any estimate would let calls that are in flight
 * pass it together.
 */
export async function boundPrompt(
  { request, text, content }: ParsedRequest,
  route: Route,
): Promise<number | { unbounded: string }> {
  const images = sum(content.images.map((image) => imageTokens(request.model, image)));
  if (!Number.isFinite(images)) return { unbounded: "an image whose size cannot be read" };
  const documents = await countDocuments(request.model, content.documents, route);
  if (documents === undefined || content.recalls) {
    // A provider refuses a prompt that is longer than this, and bills nothing for it.
    const window = contextWindowOf(request.model, route.headers);
    const what = content.recalls
      ? "stored reasoning"
      : "a document that the provider did not count";
    return window ?? { unbounded: `${what}, for a model whose context window is not known` };
  }
  const hidden = HIDDEN_PROMPT_TOKENS + hiddenToolTokens(request, content.toolMentions);
  return text.length - content.encoded + hidden + images + documents;
}

function hiddenToolTokens({ tools }: ModelRequest, mentions: string[]): number {
  if (!tools?.length) return 0;
  const supplied = tools.filter(
    ({ type }) => type && !["function", "custom", "namespace"].includes(type),
  );
  const mentioned = mentions.length > 0 ? tools : [];
  const sizes = new Map(
    mentioned.map((tool) => [tool.name, Buffer.byteLength(JSON.stringify(tool))]),
  );
  return (
    TOOL_PROMPT_TOKENS +
    supplied.length * HIDDEN_TOOL_TOKENS +
    sum(mentions.map((name) => sizes.get(name) ?? 0))
  );
}

/**
 * A document is billed by its pages and the text drawn from them, which neither its size nor its page
 * count bounds. So the provider is asked, which is free.
 */
async function countDocuments(
  model: string,
  content: object[],
  { dialect: { counter }, destination }: Route,
): Promise<number | undefined> {
  if (content.length === 0) return 0;
  if (counter === undefined) return undefined;
  const url = destination.url + counter.path;
  const body = Buffer.from(JSON.stringify({ model, [counter.field]: [{ role: "user", content }] }));
  const headers = await destination.headers(body, url);
  const signal = AbortSignal.timeout(COUNT_TIMEOUT_MS);
  const reply = await destination
    .fetch(url, { method: "POST", headers, body, signal, redirect: "manual" })
    .then((response) => response.json())
    .catch(() => undefined);
  const count = Count.safeParse(reply).data;
  return count && Math.ceil(count.input_tokens * COUNT_MARGIN);
}

function sum(counts: number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}
