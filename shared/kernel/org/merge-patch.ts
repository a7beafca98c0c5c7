import type { Settings } from "../../protocol/config.ts";

/** Deeper than any known setting. What lies below is left for the schema to refuse. */
const MAX_DEPTH = 5;

/** A JSON merge patch (RFC 7386): objects are merged, null removes, and all else replaces. */
export function mergePatch(target: unknown, patch: Settings, depth = 0): Settings {
  const merged = new Map(Object.entries(isObject(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else if (!isObject(value) || depth === MAX_DEPTH) merged.set(key, value);
    else merged.set(key, mergePatch(merged.get(key), value, depth + 1));
  }
  return Object.fromEntries(merged);
}

export function isObject(value: unknown): value is Settings {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
