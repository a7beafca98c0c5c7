import type { z } from "zod";
import { explainInvalid, parseJson } from "../../shared/protocol/validation.ts";

/** Models and other languages write null for a field that they mean to leave out. */
export function parseLeniently<Value>(
  schema: z.ZodType<Value>,
  input: unknown,
): { value: Value } | { problem: string } {
  const cleaned: unknown = JSON.parse(
    JSON.stringify(input ?? {}),
    (_, value) => value ?? undefined,
  );
  const parsed = schema.safeParse(cleaned);
  return parsed.success ? { value: parsed.data } : { problem: explainInvalid(parsed.error) };
}

/** Starts the last line that our own engines print when they fail. That line quotes no model. */
export const ENGINE_FAILURE = "[engine failed] ";

/** An engine's exit code when it could not reach a model: sysexits' "temporary failure". */
export const EXIT_UNAVAILABLE = 75;

/** An engine's exit code when its program is not installed: sysexits' "service unavailable". */
export const EXIT_MISSING = 69;

/** A failure that does not count as the agent's attempt, with the exit code that says so. */
export class EngineError extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** Some models write their result as text, however they are asked: last, or in a code block. */
export function resultInText(text: string): unknown {
  const last = text.slice(text.lastIndexOf("\n{") + 1);
  const fenced = /```(?:json)?\s*([\s\S]*)```/.exec(text)?.[1] ?? "";
  return parseJson(text) ?? parseJson(last) ?? parseJson(fenced);
}
