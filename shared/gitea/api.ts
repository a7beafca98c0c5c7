import { type Api, giteaApi, type HttpResponse } from "gitea-js";
import * as z from "zod";
import { downloadPicture, httpFailure, requestSignal, serviceFetch } from "../connector/fetch.ts";
import { checkReply } from "../connector/reply.ts";
import { proxiedFetch } from "../http/proxy.ts";
import { ServiceError } from "../kernel/core/connector.ts";
import { parseJson } from "../protocol/validation.ts";
import { GITEA } from "./address.ts";

/** The most that a server gives by default. It may be set to give fewer. */
const PAGE_SIZE = 50;
const MAX_PAGES = 200;
/** A repository and its owner may each have been renamed. */
const MAX_REDIRECTS = 2;

type Call = Promise<HttpResponse<unknown>>;
type Listing = (paging: { page: number; limit: number }) => Call;

export interface Access {
  /** The server's address, with its sub-path if it has one. */
  url: string;
  fullName: string;
  token: string;
}

/** Go writes an empty list as `null`. */
export function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

/** Gitea's client for one repository. It puts names into a path as they are, so callers encode them. */
export class GiteaApi {
  readonly url: string;
  readonly fullName: string;
  /** The first arguments of most calls. */
  readonly repo: [owner: string, name: string];
  readonly client: Api<unknown>;
  readonly repos: Api<unknown>["repos"];
  private readonly headers: Record<string, string>;
  private readonly signal: AbortSignal | undefined;
  private readonly fetch: typeof fetch;

  constructor({ url, fullName, token }: Access, call: Parameters<typeof serviceFetch>[1]) {
    const [owner = "", name = ""] = fullName.split("/");
    this.url = url;
    this.fullName = fullName;
    this.repo = [owner, name];
    this.headers = { authorization: `token ${token}` };
    this.signal = call.signal;
    this.fetch = serviceFetch(GITEA.title, call, (response, body) =>
      this.movedTo(response) ? undefined : httpFailure(response, messageIn(body)),
    );
    this.client = giteaApi(url, { token, customFetch: (to, init) => this.send(`${to}`, init) });
    this.repos = this.client.repos;
  }

  /** For a path below the repository that is newer than the client. */
  get(path: string, query: Record<string, string | number>): Call {
    return this.client.request({ path: `/repos/${this.fullName}/${path}`, query, secure: true });
  }

  /** For what may be far larger than memory. Undefined if it cannot be had. */
  async stream(path: string): Promise<ReadableStream<Uint8Array> | undefined> {
    const request = { headers: this.headers, signal: requestSignal(this.signal) };
    const address = `${this.client.baseUrl}/repos/${this.fullName}/${path}`;
    const response = await proxiedFetch(address, request).catch(() => undefined);
    return (response?.ok && response.body) || undefined;
  }

  /** A server may send us on to its object store, and `fetch` then drops the token. */
  async attachment(url: string): Promise<Uint8Array> {
    if (!url.startsWith(`${this.url}/attachments/`)) throw new Error(`it is not on ${this.url}`);
    return await downloadPicture(GITEA.title, url, { signal: this.signal, headers: this.headers });
  }

  /** It follows a renamed repository itself, since `fetch` would turn a POST into a GET. */
  private async send(url: string, init?: RequestInit, redirects = 0): Promise<Response> {
    const response = await this.fetch(url, { ...init, redirect: "manual" });
    const moved = this.movedTo(response);
    if (moved === undefined) return Object.defineProperty(response, "url", { value: url });
    if (redirects < MAX_REDIRECTS) return await this.send(moved.href, init, redirects + 1);
    throw new ServiceError(
      `Gitea redirects ${moved.pathname} again and again. Check \`gitea.url\`.`,
    );
  }

  private movedTo({ status, headers }: Response): URL | undefined {
    const target = URL.parse(headers.get("location") ?? "", this.url);
    const isOwn = target?.href.startsWith(new URL(`${this.client.baseUrl}/`).href);
    return [301, 307, 308].includes(status) && target && isOwn ? target : undefined;
  }
}

/** The client's types make every field optional, and it checks none. */
export async function read<Reply>(schema: z.ZodType<Reply>, call: Call): Promise<Reply> {
  const { url, data, error } = await call;
  const hint = `It came from ${new URL(url).pathname}. Check \`gitea.url\`.`;
  if (error !== null) throw new ServiceError(`Gitea's reply is no JSON. ${hint}`);
  return checkReply(GITEA.title, schema, data, hint);
}

/** Not every list says how long it is, so it ends at a page that is shorter than the first. */
export function readAll<Item>(schema: z.ZodType<Item[]>, list: Listing): Promise<Item[]> {
  return readPages(schema, list, (sizes) => (sizes.at(-1) ?? 0) < (sizes[0] || 1));
}

/** For a list that is filtered after it is cut into pages, so that one may be empty before the end. */
export function readSparse<Item>(schema: z.ZodType<Item[]>, list: Listing): Promise<Item[]> {
  return readPages(schema, list, (sizes) => sizes.at(-1) === 0 && sizes.at(-2) === 0);
}

async function readPages<Item>(
  schema: z.ZodType<Item[]>,
  list: Listing,
  isEnd: (sizes: number[]) => boolean,
): Promise<Item[]> {
  const pages: Item[][] = [];
  do pages.push(await read(schema, list({ limit: PAGE_SIZE, page: pages.length + 1 })));
  while (pages.length < MAX_PAGES && !isEnd(pages.map(({ length }) => length)));
  return pages.flat();
}

function messageIn(body: string): string {
  const said = z.object({ message: z.string() }).safeParse(parseJson(body)).data?.message;
  // The start of a web page says nothing, as at a wrong address or from a proxy.
  return said ?? (body.trimStart().startsWith("<") ? "" : body);
}
