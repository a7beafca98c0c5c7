import { FILE_CUT } from "../../../../shared/protocol/change.ts";

// A library's parser would refuse a diff that was cut at its limit.

export interface Line {
  kind: "added" | "removed" | "same" | "note";
  text: string;
  before?: number;
  after?: number;
}

export interface FileDiff {
  path: string;
  /** Such as "new file" or "renamed from a.ts". */
  remarks: string[];
  lines: Line[];
  isCut: boolean;
}

const KINDS: Record<string, Line["kind"]> = { "+": "added", "-": "removed", " ": "same" };

/** No line of git's starts with a bracket. */
const OMISSION = /\n\[(\d+ more bytes are left out[^\n]*)\]\n$/;

/** `omission` says what a diff that was cut lacks, and how to see it. */
export function parseDiff(diff: string): { files: FileDiff[]; omission?: string } {
  const omission = OMISSION.exec(diff);
  return { files: parseFiles(diff.slice(0, omission?.index)), omission: omission?.[1] };
}

function parseFiles(diff: string): FileDiff[] {
  // Split at line feeds alone: a change can hold any other line break, followed by anything.
  const patches = diff.split(/(?<=\n)(?=diff --git )/).filter((patch) => patch.trim() !== "");
  return patches.map((patch) => {
    const rows = patch.replace(/\n+$/, "").split("\n");
    const start = rows.findIndex((row) => row.startsWith("@@ ") || row.startsWith("["));
    const header = start === -1 ? rows : rows.slice(0, start);
    return {
      path: pathOf(header),
      remarks: header.flatMap(remarkOn),
      lines: readHunks(rows.slice(header.length)),
      isCut: patch.endsWith(`\n${FILE_CUT}`),
    };
  });
}

function pathOf(header: string[]): string {
  const renamed = header.find((row) => row.startsWith("rename to "));
  if (renamed !== undefined) return unquote(renamed.slice("rename to ".length));
  // Otherwise both names are the same, so the second half is one of them, whatever it holds.
  const names = (header[0] ?? "").slice("diff --git ".length);
  return unquote(names.slice((names.length + 1) / 2)).replace(/^b\//, "");
}

/** Escapes for control characters are left as git wrote them, where they can be seen. */
function unquote(name: string): string {
  return name.startsWith('"') ? name.slice(1, -1).replace(/\\(["\\])/g, "$1") : name;
}

function remarkOn(row: string): string[] {
  if (row.startsWith("rename from "))
    return [`renamed from ${unquote(row.slice("rename from ".length))}`];
  if (row.startsWith("Binary files ")) return ["binary"];
  if (row.startsWith("new file mode 120000")) return ["new link"];
  return /^(new file|deleted|new mode \d+)/.exec(row)?.slice(1) ?? [];
}

function readHunks(rows: string[]): Line[] {
  let [before, after] = [0, 0];
  return rows.map((row) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(row);
    if (hunk !== null) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    const kind = KINDS[row.charAt(0)];
    if (kind === undefined) return { kind: "note", text: row };
    return {
      kind,
      text: row.slice(1),
      before: kind === "added" ? undefined : before++,
      after: kind === "removed" ? undefined : after++,
    };
  });
}
