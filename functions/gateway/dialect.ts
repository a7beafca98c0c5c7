import * as z from "zod";
import type { Micros } from "../../shared/protocol/money.ts";
import type { Family, Provider } from "../../shared/protocol/providers.ts";
import type { CallShape, Usage } from "./pricing.ts";

/** The fields that the protocols share. All others pass through untouched. */
export const ModelRequest = z.looseObject({
  model: z.string().min(1).max(200),
  stream: z.boolean().nullish(),
  max_tokens: z.number().int().positive().nullish(),
  max_completion_tokens: z.number().int().positive().nullish(),
  max_output_tokens: z.number().int().positive().nullish(),
  tools: z.array(z.looseObject({ type: z.string().nullish() })).nullish(),
});
export type ModelRequest = z.infer<typeof ModelRequest>;

/** What a reply has shown so far. */
export interface ReplyState {
  usage?: Usage;
  /** Whether `usage` counts the output. Some servers leave that out. */
  hasOutputCount: boolean;
  /** The size of what the model has been seen to write. */
  streamedBytes: number;
  /** The model has begun to answer. */
  started: boolean;
  /** The reply reached its proper end, so its usage is final. */
  complete: boolean;
  /** The model has finished, in a protocol where only the stream's end says that nothing follows. */
  mayEnd: boolean;
  /** The reply stopped at the output limit. */
  cutShort: boolean;
  /** The provider has ended the reply with an error of its own. */
  failed: boolean;
  /** The provider's reason, if the model or its filter declined to answer. */
  refusal?: string | null;
  /** What a reseller says that the call cost. */
  reportedCost?: Micros;
  /** The reply shows that it comes from a server that people run for themselves. */
  isSelfHosted?: boolean;
}

export const NOTHING_READ: ReplyState = {
  hasOutputCount: false,
  streamedBytes: 0,
  started: false,
  complete: false,
  mayEnd: false,
  cutShort: false,
  failed: false,
};

/** The fields of a stream's delta that the model did not write. */
const LABELS = ["type", "role", "id", "signature", "thoughtSignature"];

/** The size of the texts in a delta, which is at least the count of their tokens. */
export function writtenBytes(delta: unknown): number {
  if (typeof delta === "string") return Buffer.byteLength(delta);
  const fields = Object.entries(delta ?? {}).filter(([name]) => !LABELS.includes(name));
  return fields.reduce((sum, [, value]) => sum + writtenBytes(value), 0);
}

/** One model protocol, as far as metering needs to understand it. */
export interface Dialect {
  family: Family;
  /** Where the gateway serves it. */
  route: string;
  /** Appended to the provider's root. */
  path(request: ModelRequest): string;
  /** For a protocol that has a request's model, streaming or limit elsewhere than the others do. */
  open?(body: unknown, url: string): unknown;
  /** Where under `path` the provider counts a prompt, and the field that takes its messages. */
  counter?: { path: string; field: string };
  /** The status at which the protocol's clients stop trying, if that is not 402. */
  finalStatus?: number;
  headers(key: string | undefined, incoming: Headers): Record<string, string>;
  /** A feature of the request whose cost the gateway could not bound. */
  unmeterable(request: ModelRequest, text: string): string | undefined;
  /** Whether the provider may hold back a part of the reply to this request until it is whole. */
  buffers?(request: ModelRequest): boolean;
  cacheWrite(text: string): CallShape["cacheWrite"];
  /** The request to forward: limited in output, and sure to report its usage. */
  limit(request: ModelRequest, outputTokens: number, provider?: Provider): object;
  readBody(body: unknown): ReplyState;
  readEvent(data: string, before: ReplyState): ReplyState;
  errorBody(type: string, message: string): object;
}
