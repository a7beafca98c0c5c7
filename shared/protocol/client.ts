import pRetry from "p-retry";
import { ApiError, type ClientOf, type ClientOptions, clientOf } from "./call.ts";
import type { EventPage } from "./events.ts";
import { ROUTES, type RouteName } from "./routes.ts";

export { ApiError, type ClientOptions };

export type Client = ClientOf<RouteName>;

export function createClient(options: ClientOptions): Client {
  return clientOf(ROUTES, options);
}

/** Every item of a list that pages by cursor, or the first `limit`. */
export async function readAll<Item>(
  page: ReadPage<Item>,
  limit = Number.POSITIVE_INFINITY,
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const next of pagesOf(page)) if (items.push(...next) >= limit) break;
  return items.slice(0, limit);
}

type ReadPage<Item> = (cursor: string | undefined) => Promise<{ items: Item[]; cursor?: string }>;

export async function* pagesOf<Item>(read: ReadPage<Item>): AsyncGenerator<Item[]> {
  let cursor: string | undefined;
  do {
    const page = await read(cursor);
    yield page.items;
    cursor = page.cursor;
  } while (cursor !== undefined);
}

/** `readAll` for a route that takes only a query, such as `listAll(api.listMail, { to })`. */
export function listAll<Query extends { cursor?: string }, Item>(
  list: (input: { query: Query }) => Promise<{ items: Item[]; cursor?: string }>,
  query: NoInfer<Query>,
  limit?: number,
): Promise<Item[]> {
  return readAll((cursor) => list({ query: { ...query, cursor } }), limit);
}

/** The events after `from`, until there are no more for now, or about `limit` have come. */
export async function readEvents(
  page: (cursor: string | undefined) => Promise<EventPage>,
  from: string | undefined,
  limit = Number.POSITIVE_INFINITY,
): Promise<EventPage> {
  let last = await page(from);
  const items = [...last.items];
  while (last.more && items.length < limit) {
    last = await page(last.cursor);
    items.push(...last.items);
  }
  return { ...last, items };
}

/** Hours of watching will meet a throttled or dropped request. */
export function withRetries<Reply>(read: () => Promise<Reply>): Promise<Reply> {
  return pRetry(read, {
    retries: 4,
    shouldRetry: ({ error }) => error instanceof ApiError && error.isTransient,
  });
}
