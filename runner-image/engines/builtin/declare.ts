import { jsonSchema, tool } from "ai";
import type { Tool } from "./tool.ts";

type Schema = Record<string, unknown>;

/**
 * A server that turns a schema into a grammar, as llama.cpp does, refuses long repetitions and much
 * of a regular expression. So these limits are told in words, and the tool itself enforces them.
 */
const IN_WORDS: Record<string, (limit: unknown) => string> = {
  maxLength: (limit) => `At most ${limit} characters.`,
  maxItems: (limit) => `At most ${limit} items.`,
  pattern: (limit) => `It must match /${limit}/.`,
};

const HOLDS_SCHEMAS = ["items", "additionalProperties", "propertyNames", "anyOf", "oneOf", "allOf"];
const NAMES_SCHEMAS = ["properties", "definitions", "$defs"];

/** A tool as the model is told of it. With no `execute`, nothing runs until the reply is whole. */
export function declare(
  { description, schema }: Tool,
  strict?: false,
): ReturnType<typeof tool<unknown, never>> {
  return tool({ description, strict, inputSchema: jsonSchema(loosen(schema) as Schema) });
}

function loosen(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(loosen);
  if (typeof schema !== "object" || schema === null) return schema;
  const entries = Object.entries(schema);
  const words = entries.flatMap(([key, limit]) => IN_WORDS[key]?.(limit) ?? []);
  const kept = entries.filter(([key]) => !(key in IN_WORDS));
  const loose = Object.fromEntries(kept.map(([key, value]) => [key, loosenAt(key, value)]));
  if (words.length === 0) return loose;
  const said = String(loose.description ?? "").replace(/[^.]$/, "$&.");
  return { ...loose, description: [said, ...words].join(" ").trim() };
}

function loosenAt(key: string, value: unknown): unknown {
  if (HOLDS_SCHEMAS.includes(key)) return loosen(value);
  if (!NAMES_SCHEMAS.includes(key)) return value;
  return Object.fromEntries(
    Object.entries(value as Schema).map(([name, inner]) => [name, loosen(inner)]),
  );
}
