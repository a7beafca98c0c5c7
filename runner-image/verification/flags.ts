import { type Flag, MAX_FLAGS } from "../../shared/protocol/evidence.ts";
import { groupBy } from "../../shared/protocol/group-by.ts";
import { clip } from "../../shared/protocol/text.ts";
import type { Monitoring } from "../../shared/protocol/verification.ts";
import type { FileChange } from "../git/changes.ts";
import { kindByPath } from "../integrity/file-kinds.ts";
import { matcherOf } from "./patterns.ts";

export type Finding = Pick<Flag, "kind" | "path" | "line" | "detail"> & { rule: string };

/** Gives a finding its standing: allowed by the team, declared by the author, or neither. */
export function toFlag(
  { kind, rule: found, path, line, detail }: Finding,
  { declared, justified, allowed }: Pick<Monitoring, "declared" | "justified" | "allowed">,
  files: Pick<FileChange, "path" | "from">[],
): Flag {
  const moves = files.filter(({ from, path: to }) => from && (from === path || to === path));
  const names = [path, ...moves.flatMap(({ from = "", path: to }) => [from, to])];
  // A CI file that the test command runs is a test script too, and stays a CI file.
  const isCi = found !== "too-large" && names.some((name) => kindByPath(name) === "ci");
  const rule = isCi ? "ci" : found;
  const flag = { kind, rule, path: clip(path, 300), line, detail: clip(detail, 300) };
  // Both names count, or a test could be moved to where anything goes.
  const patterns = allowed.flatMap((one) => (one.rule === rule ? one.paths : []));
  if (patterns.length > 0 && names.every(matcherOf(patterns)))
    return { ...flag, asked: true, allowed: true };
  const reason = declared.find((one) => names.includes(one.path))?.reason;
  return { ...flag, asked: justified || reason !== undefined, reason };
}

/**
 * As many flags as a report has room for. Nothing may hide behind the cut: each undeclared file
 * comes first, then each declared one, and what is still left out is itself a flag.
 */
export function withinLimit(flags: Flag[]): Flag[] {
  if (flags.length <= MAX_FLAGS) return flags;
  const standing = flags.filter(({ allowed }) => !allowed);
  const alike = groupBy(standing, ({ rule, path }) => `${rule} ${path}`);
  const firsts = [...alike.values()]
    .flatMap((same) => same.slice(0, 1))
    .toSorted((a, b) => Number(a.asked) - Number(b.asked));
  const cut = firsts.slice(MAX_FLAGS - 1);
  const [next] = cut;
  if (next === undefined || cut.length === 1)
    return [...new Set([...firsts, ...standing, ...flags])].slice(0, MAX_FLAGS);
  const detail = `This and ${cut.length - 1} more are flagged too, and are too many to list.`;
  return [
    ...firsts.slice(0, MAX_FLAGS - 1),
    { ...next, rule: "too-large", line: undefined, detail },
  ];
}
