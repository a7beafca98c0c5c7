import type { ModelMessage, SystemModelMessage } from "ai";

// Claude's providers cache a prompt up to each marked message, and take four marks. Others cache a
// repeated prefix by themselves, which is why the history is only ever added to.

const CACHED = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** The tools come before it, so this mark serves every beat of a kind. */
export function cachedSystem(content: string): SystemModelMessage {
  return { role: "system", content, providerOptions: CACHED };
}

/** Marks the brief, the end of the last call and the end of this one. */
export function withCachePoints(messages: ModelMessage[]): ModelMessage[] {
  const lastCallEnd = messages.findLastIndex(({ role }) => role === "assistant") - 1;
  const points = [0, lastCallEnd, messages.length - 1];
  return messages.map((message, at) => (points.includes(at) ? mark(message) : message));
}

/** OpenRouter's client would copy a message's mark to each tool result in it. */
function mark(message: ModelMessage): ModelMessage {
  if (message.role !== "tool") return { ...message, providerOptions: CACHED };
  const content = message.content.map((part, at, { length }) =>
    at === length - 1 ? { ...part, providerOptions: CACHED } : part,
  );
  return { ...message, content };
}
