import * as z from "zod";

/** A page's texts are quoted twice on their way through Lambda, which takes 6 MB. */
export const PAGE_BYTES = 1_200_000;
export const MAX_PAGE_ITEMS = 200;

const KeyPart = z.string().min(1).max(1024);
const IndexEntry = z.object({ partition: KeyPart, sort: KeyPart });

/** A row as the store has it, so that a backup needs no knowledge of any table. */
export const RawRow = z.object({
  pk: KeyPart,
  sk: KeyPart,
  version: z.string().min(1).max(100),
  format: z.number().int().min(1),
  body: z.string().max(400_000),
  indexes: z.object({ agenda: IndexEntry.optional(), catalog: IndexEntry.optional() }),
});
export type RawRow = z.infer<typeof RawRow>;

export const RawBlob = z.object({
  key: z
    .string()
    .max(1024)
    .regex(/^goals(\/(?!\.\.?(\/|$))[^/\\\0]+)+$/, "it is not the name of a blob"),
  text: z.string(),
});
export type RawBlob = z.infer<typeof RawBlob>;

/** The first items that fit on a page, and at least one. */
export function firstPage<Item>(
  items: Item[],
  bytesOf: (item: Item) => number,
  most = MAX_PAGE_ITEMS,
): Item[] {
  let bytes = 0;
  const over = items.findIndex((item, at) => {
    bytes += bytesOf(item);
    return at > 0 && (bytes > PAGE_BYTES || at === most);
  });
  return over === -1 ? items : items.slice(0, over);
}
