import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Ports } from "../../shared/kernel/core/ports.ts";
import { describeError } from "../../shared/protocol/text.ts";
import { anthropic } from "./anthropic.ts";
import { meterCall } from "./call.ts";
import type { Denial } from "./denial.ts";
import type { AwsIdentity } from "./destination.ts";
import type { Dialect } from "./dialect.ts";
import { gemini } from "./gemini.ts";
import { openAiChat } from "./openai-chat.ts";
import { openAiResponses } from "./openai-responses.ts";

const MAX_BODY_BYTES = 5 * 1024 * 1024;
const TOO_LARGE: Denial = {
  status: 413,
  type: "request_too_large",
  message: "The prompt is too long: the request is over the limit of 5 MB.",
};

export interface GatewayOptions {
  ports: Ports;
  aws: AwsIdentity;
  onError(error: unknown, path: string): void;
  /** Told of each call of a live beat's, once its answer has begun. */
  onWork?(what: string, beat: string): void;
}

/** The only holder of provider keys, and the only counter of money. No protocol is translated. */
export function createGateway(options: GatewayOptions, basePath = ""): Hono {
  const app = new Hono();
  for (const dialect of [anthropic, openAiChat, openAiResponses, gemini]) {
    app.post(basePath + dialect.route, limitBody(dialect), async (c) => {
      const result = await meterCall(options, dialect, c.req.raw);
      return "message" in result ? deny(dialect, result) : result;
    });
  }
  app.notFound(() => {
    const message =
      "The gateway serves POST /v1/messages, /v1/chat/completions, /v1/responses and " +
      "/v1beta/models/<model>:generateContent or :streamGenerateContent.";
    return deny(anthropic, { status: 404, type: "not_found_error", message });
  });
  app.onError((error, c) => {
    options.onError(error, c.req.path);
    return deny(anthropic, { status: 500, type: "api_error", message: describeError(error) });
  });
  return app;
}

/** Hono's own check opens the body as a stream, which is a slow way to read one of known length. */
function limitBody(dialect: Dialect): MiddlewareHandler {
  const limit = bodyLimit({ maxSize: MAX_BODY_BYTES, onError: () => deny(dialect, TOO_LARGE) });
  return (c, next) => {
    const length = c.req.header("transfer-encoding") ? undefined : c.req.header("content-length");
    return Number(length) <= MAX_BODY_BYTES ? next() : limit(c, next);
  };
}

function deny(
  dialect: Dialect,
  { status, type, message, retryAfterSeconds: wait }: Denial,
): Response {
  const final = status === 402 ? dialect.finalStatus : undefined;
  const headers = wait === undefined ? undefined : { "retry-after": String(wait) };
  return Response.json(dialect.errorBody(type, message), { status: final ?? status, headers });
}
