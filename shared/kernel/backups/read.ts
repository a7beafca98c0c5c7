import * as z from "zod";
import { firstPage, MAX_PAGE_ITEMS, type RawBlob, RawRow } from "../../protocol/backup.ts";
import { parseJson } from "../../protocol/validation.ts";
import type { Page } from "../core/paging.ts";
import type { Ports } from "../core/ports.ts";
import { type Refusal, refuse } from "../core/refusal.ts";

/** Most rows are a kilobyte or two. */
const ROWS_AT_ONCE = 1000;
const RowCursor = z.tuple([RawRow.shape.pk, RawRow.shape.sk]).transform(([pk, sk]) => ({ pk, sk }));

export async function readRows(
  { store }: Pick<Ports, "store">,
  cursor: string | undefined,
): Promise<Page<RawRow> | Refusal> {
  const after = RowCursor.safeParse(parseJson(cursor ?? "")).data;
  if (cursor !== undefined && after === undefined)
    return refuse("invalid", "That cursor is not one that this route gave.");
  const found = await store.scan({ after, limit: ROWS_AT_ONCE });
  const items = firstPage(found, ({ body }) => Buffer.byteLength(body), ROWS_AT_ONCE);
  const last = items.at(-1);
  const isEnd =
    last === undefined || (items.length === found.length && found.length < ROWS_AT_ONCE);
  return { items, cursor: isEnd ? undefined : JSON.stringify([last.pk, last.sk]) };
}

export async function readBlobs(
  { blobs }: Pick<Ports, "blobs">,
  cursor: string | undefined,
): Promise<Page<RawBlob>> {
  const found = await blobs.list({ after: cursor, limit: MAX_PAGE_ITEMS });
  const page = firstPage(found, ({ bytes }) => bytes);
  const texts = await Promise.all(page.map(({ key }) => blobs.get(key)));
  const items = page.flatMap(({ key }, at) => {
    const text = texts[at];
    return text === undefined ? [] : { key, text };
  });
  const isEnd = page.length === found.length && found.length < MAX_PAGE_ITEMS;
  return { items, cursor: isEnd ? undefined : page.at(-1)?.key };
}
