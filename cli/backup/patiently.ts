import pRetry from "p-retry";
import { ApiError } from "../../shared/protocol/client.ts";

/** A backup is thousands of requests, each safe to repeat, and one throttle must not end it. */
export function patiently<Reply>(call: () => Promise<Reply>): Promise<Reply> {
  return pRetry(call, {
    retries: 4,
    minTimeout: 500,
    shouldRetry: ({ error }) => error instanceof ApiError && error.isTransient,
  });
}
