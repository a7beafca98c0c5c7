import type { Client } from "../../../../shared/protocol/client.ts";
import type { NewMessage } from "../../../../shared/protocol/message.ts";

/**
 * Gives what the message did, as a notice. The same words under the same `key` are sent once, and
 * edited ones are another message.
 */
export async function sendMessage(
  api: Client,
  id: string,
  body: NewMessage,
  { key, retry = false }: { key: string; retry?: boolean },
): Promise<string> {
  const bytes = new TextEncoder().encode(JSON.stringify(body));
  const hash = new Uint32Array(await crypto.subtle.digest("SHA-256", bytes), 0, 2);
  const params = { id };
  const { detail } = await api.tell({ params, body, idempotencyKey: [key, ...hash].join(".") });
  if (!retry) return detail;
  await api.retry({ params, body: {} });
  return `${id} goes on, with your message.`;
}
