import { createHash } from "node:crypto";

/**
 * The W3C trace id of the goal that a goal's, task's or beat's id belongs to. It follows from the id,
 * so no lost message or restarted runner can break the trace.
 */
export function traceIdOf(id: string): string {
  const [goal] = id.split(/[-_]/, 1);
  return hex(`trace ${goal}`, 32);
}

/** The header for a request that a beat makes. The beat is its span. */
export function traceparentOf(beat: string): string {
  return `00-${traceIdOf(beat)}-${hex(`span ${beat}`, 16)}-01`;
}

function hex(text: string, digits: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, digits);
}
