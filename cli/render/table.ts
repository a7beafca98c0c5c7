import type { Colors } from "../output.ts";
import { pad, widthOf } from "./width.ts";

/** Rows in aligned columns. Cells may be coloured. */
export function table(rows: string[][], indent = ""): string {
  const widths = (rows[0] ?? []).map((_, at) =>
    rows.reduce((widest, row) => Math.max(widest, widthOf(row[at] ?? "")), 0),
  );
  const align = (cell: string, at: number): string => pad(cell, widths[at] ?? 0);
  return rows.map((row) => `${indent}${row.map(align).join("  ")}`.trimEnd()).join("\n");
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
