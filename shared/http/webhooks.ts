import type { Webhooks } from "../kernel/core/ports.ts";
import { errorCode } from "../protocol/text.ts";
import { proxiedFetch } from "./proxy.ts";

const TIMEOUT_MS = 10_000;

export const httpWebhooks: Webhooks = {
  async post(url, body) {
    try {
      const reply = await proxiedFetch(url, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body),
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      await reply.body?.cancel();
      return reply.ok ? undefined : `The webhook answered ${reply.status}.`;
    } catch (error) {
      // The error's message is left out, since it may quote the address.
      return `The webhook cannot be reached (${errorCode(error) ?? "no answer"}).`;
    }
  },
};
