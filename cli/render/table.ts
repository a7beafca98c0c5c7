import { stripVTControlCharacters } from "node:util";
import type { Colors } from "../output.ts";

/** Rows in aligned columns. Cells may be coloured. */
export function table(rows: string[][], indent = ""): string {
  const width = (cell: string): number => stripVTControlCharacters(cell).length;
  const widths = (rows[0] ?? []).map((_, at) =>
    Math.max(...rows.map((row) => width(row[at] ?? ""))),
  );
  const pad = (cell: string, at: number): string =>
    cell + " ".repeat((widths[at] ?? 0) - width(cell));
  return rows.map((row) => `${indent}${row.map(pad).join("  ")}`.trimEnd()).join("\n");
}

export function indented(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** Nothing, for an empty body. */
export function titled(title: string, body: string | undefined, colors: Colors): string {
  return body ? `${colors.bold(title)}\n${indented(body)}` : "";
}
