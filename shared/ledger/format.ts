import type { z } from "zod";
import { explainInvalid, parseJson } from "../protocol/validation.ts";
import type { Item } from "./store.ts";

/**
 * Raise this when an older release would misread a row, and upgrade older rows in `decode`.
 * Formats 2 to 4 only add fields, but an older reader would drop them, and so pass a gate, or land
 * a replay.
 */
export const FORMAT = 4;

export function decode<Row>(schema: z.ZodType<Row>, item: Item): Row {
  if (item.format > FORMAT) {
    throw new Error(
      `This ledger was written by a newer Downbeat (format ${item.format}; this one reads up to ` +
        `${FORMAT}). Upgrade Downbeat to open it. Nothing was changed.`,
    );
  }
  const row = schema.safeParse(parseJson(item.body));
  if (row.success) return row.data;
  throw new Error(
    `The ledger's row ${item.pk} ${item.sk} is damaged: ${explainInvalid(row.error)}`,
  );
}
