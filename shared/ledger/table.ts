import type { z } from "zod";
import type { IndexEntries, Key } from "./store.ts";

/** One kind of row: its shape, where it lives, and the indexes that it appears in. */
export interface Table<Row> {
  schema: z.ZodType<Row>;
  key(id: string): Key;
  id(row: Row): string;
  indexes?(row: Row): IndexEntries;
}

/** A number that sorts correctly as text. The default width fits a time in milliseconds. */
export function sortable(value: number, width = 14): string {
  return String(value).padStart(width, "0");
}

/** The same, for a list that is read from its newest row. */
export function newestFirst(value: number): string {
  return sortable(10 ** 14 - 1 - value);
}
