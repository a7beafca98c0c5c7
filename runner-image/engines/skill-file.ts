import { parseDocument } from "yaml";
import { clip, decodeSaved } from "../../shared/protocol/text.ts";

// The limits of the Agent Skills specification.
const MAX_NAME_CHARACTERS = 64;
const MAX_DESCRIPTION_CHARACTERS = 1024;

export type SkillFile = { name: string; description: string } | { problem: string };

/** Reads the front matter of a `SKILL.md`. Without a name, the skill has its folder's. */
export function parseSkillFile(bytes: Uint8Array, folder: string): SkillFile {
  const text = decodeSaved(bytes, { fatal: false }).replace(/\r\n?/g, "\n");
  const [, matter] = /^\s*---[^\S\n]*\n(.*?\n|)---[^\S\n]*(?:\n|$)/s.exec(text) ?? [];
  if (matter === undefined)
    return { problem: "it must start with front matter, between two lines of ---" };
  if (/^(true|yes)\b/i.test(fieldOf(matter, "disable-model-invocation")))
    return { problem: "it has `disable-model-invocation`" };
  const description = fieldOf(matter, "description");
  if (description === "") return { problem: "its front matter has no `description`" };
  return {
    name: clip(fieldOf(matter, "name") || folder, MAX_NAME_CHARACTERS),
    description: clip(description, MAX_DESCRIPTION_CHARACTERS),
  };
}

/**
 * Each field is read alone, and as it was typed if it is no YAML text. Skills are written for
 * clients that forgive such lines as `description: Use when: …` and `argument-hint: [a] [b]`.
 */
function fieldOf(matter: string, key: string): string {
  const pattern = new RegExp(`^["']?${key}["']?[^\\S\\n]*:(.*(?:\\n(?![\\w"'-]+\\s*:).*)*)`, "m");
  const typed = pattern.exec(matter)?.[1]?.replace(/^[^\S\n]+/, "") ?? "";
  const document = parseDocument(`value: ${typed}`, { schema: "failsafe", logLevel: "error" });
  const parsed = document.errors.length === 0 ? document.get("value") : undefined;
  // In a sentence, " #12" is no comment.
  const isCutShort = key === "description" && /^[^"'|>#].* #\S/.test(typed);
  const value = typeof parsed === "string" && !isCutShort ? parsed : typed;
  return value.replace(/\s+/g, " ").trim();
}
