import { stripVTControlCharacters } from "node:util";
import type { Report } from "../../shared/protocol/runner.ts";
import { isProse, mapStrings } from "../../shared/secrets/fields.ts";
import type { Redactor } from "../../shared/secrets/redactor.ts";
import { mask } from "./mask.ts";

/** The protocol's own words, ids and bytes. A secret that happened to match one must not break it. */
const VERBATIM = [
  "bundle",
  "kind",
  "by",
  "commit",
  "base",
  "decision",
  "status",
  "name",
  "cause",
  "seat",
];

/** A well-known credential stays in a diff or a check, where it is a fixture. */
export function redactReport(report: Report, redactor: Redactor): Promise<Report> {
  return mapStrings(report, async (text, path) => {
    if (VERBATIM.includes(path.at(-1) ?? "")) return text;
    if (!isProse(path)) return redactor.redact(text);
    const masked = mask(text, redactor);
    // A text that hides nothing stays as it was written.
    return masked === stripVTControlCharacters(text) ? text : masked;
  });
}
