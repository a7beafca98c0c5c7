import { pad, shorten, widthOf } from "../render/width.ts";

const GAP = "  ";
const NAME_CELLS = 28;

/**
 * Rows that span the width: a name that takes what is left, and then facts in aligned columns.
 * Where the name would get too little, the last columns are left out. A name alone takes it all.
 */
export function grid(rows: string[][], width: number): string[] {
  const [longestName = 0, ...widths] = (rows[0] ?? []).map((_, at) =>
    Math.max(...rows.map((row) => widthOf(row[at] ?? ""))),
  );
  const room = (): number =>
    widths.reduce((left, cells) => left - (cells > 0 ? cells + GAP.length : 0), width);
  while (widths.length > 1 && room() < Math.min(longestName, NAME_CELLS)) widths.pop();
  return rows.map(([name = "", ...facts]) => {
    if (facts.length === 0) return shorten(name, width);
    const cells = widths.flatMap((cells, at) => (cells > 0 ? pad(facts[at] ?? "", cells) : []));
    return [pad(shorten(name, room()), room()), ...cells].join(GAP).trimEnd();
  });
}
