import * as z from "zod";
import { type Denial, invalid } from "./denial.ts";
import type { Destination } from "./destination.ts";
import type { ParsedRequest } from "./request.ts";

// Ollama fits a prompt to its context by dropping the oldest messages, of which the brief is the
// first, and its OpenAI protocol has no way to forbid that. So the gateway refuses such a prompt,
// as any other provider would.

/** On the low side for code and prose, so that the estimate errs on the high side. */
const BYTES_PER_TOKEN = 3;
/** What Ollama itself allows for an image. */
const IMAGE_TOKENS = 768;
const LOAD_TIMEOUT_MS = 200_000;

const Loaded = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.number().optional() })),
});

export async function refuseTruncation(
  { request: { model }, text, content }: ParsedRequest,
  destination: Destination,
): Promise<Denial | undefined> {
  const context = await loadedContext(model, destination);
  const estimate =
    Math.ceil((text.length - content.encoded) / BYTES_PER_TOKEN) +
    content.images.length * IMAGE_TOKENS;
  if (context === undefined || estimate <= context) return undefined;
  return invalid(
    `The prompt is too long: about ${estimate} tokens, and Ollama runs ${model} with a context ` +
      `of ${context}. Raise OLLAMA_CONTEXT_LENGTH where Ollama runs.`,
  );
}

/** Only a model that is loaded has a context. If this fails, the call itself will show why. */
export async function loadedContext(
  model: string,
  destination: Pick<Destination, "root" | "fetch" | "headers">,
): Promise<number | undefined> {
  const ask = async (path: string, body?: object): Promise<unknown> => {
    const reply = await destination.fetch(destination.root.replace(/\/v1$/, path), {
      ...(body && { method: "POST", body: JSON.stringify(body) }),
      headers: await destination.headers(new Uint8Array()),
      signal: AbortSignal.timeout(LOAD_TIMEOUT_MS),
      redirect: "manual",
    });
    return await reply.json();
  };
  const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
  const find = async (): Promise<number | undefined> =>
    Loaded.parse(await ask("/api/ps")).models.find(({ name }) => names.includes(name.toLowerCase()))
      ?.context_length;
  try {
    // A request to generate nothing only loads the model.
    return (await find()) || (await ask("/api/generate", { model }).then(find)) || undefined;
  } catch {
    return undefined;
  }
}
