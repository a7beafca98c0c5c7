import type { Duplex } from "node:stream";
import {
  Client,
  type FetchLike,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { Agent, type Dispatcher } from "undici";
import { throughProxy } from "../../shared/http/proxy.ts";
import type { RemoteServer } from "../../shared/protocol/mcp.ts";
import { VERSION } from "../../shared/protocol/version.ts";
import type { Environment } from "../process/environment.ts";
import { NEVER } from "./time-limit.ts";

/** Room for a picture that is too large to show, which must not end the connection. */
const MAX_MESSAGE_BYTES = 50_000_000;
/** How a server that has only the older transport, SSE, answers a POST. */
const NOT_STREAMABLE: unknown[] = [400, 404, 405];

/** In a sealed network the supervisor has a dispatcher. Elsewhere its variables may name a proxy. */
export interface WayOut {
  dispatcher?: Dispatcher;
  env: Environment;
}

export type Connect = (signal: AbortSignal) => Promise<Client>;

/** To a server in the sandbox, whose standard input and output `stream` carries. */
export function overStream(stream: Promise<Duplex>): Connect {
  return async (signal) => {
    const pipes = await stream;
    if (pipes.readableEnded || pipes.destroyed) throw new Error("it has ended");
    const attempt = (mode: "legacy" | "auto"): Promise<Client> => {
      // Despite its name, this transport is the same at both ends.
      const transport = new StdioServerTransport(pipes, pipes, {
        maxBufferSize: MAX_MESSAGE_BYTES,
      });
      const client = open(transport, mode, signal);
      // An earlier transport pauses the stream as it closes.
      pipes.resume();
      return client;
    };
    // Some older servers exit when they are probed for their version, so that comes second.
    return await attempt("legacy").catch((error: unknown) => {
      if (!(error instanceof ProtocolError)) throw error;
      return attempt("auto");
    });
  };
}

/** The SDK follows no redirect to another origin, which would be sent the headers. */
export function overHttp({ url, headers, isSse }: RemoteServer, way: WayOut): Connect {
  return async (signal) => {
    const options = { requestInit: { headers }, fetch: await fetchBy(way) };
    const bySse = (): Promise<Client> =>
      open(new SSEClientTransport(new URL(url), options), "legacy", signal);
    if (isSse) return await bySse();
    try {
      return await open(new StreamableHTTPClientTransport(new URL(url), options), "auto", signal);
    } catch (error) {
      if (!(error instanceof SdkHttpError && NOT_STREAMABLE.includes(error.status))) throw error;
      return await bySse().catch(() => Promise.reject(error));
    }
  };
}

async function fetchBy({ dispatcher: sealed, env }: WayOut): Promise<FetchLike> {
  const direct = env.no_proxy || env.NO_PROXY || "";
  const no_proxy = direct === "*" ? direct : `${direct},localhost,127.0.0.1,[::1]`;
  // Node's types name its own copy of undici, which takes this one's dispatchers too.
  const way = (sealed ?? (await throughProxy({ ...env, no_proxy }))?.dispatcher) as
    | Dispatcher
    | undefined;
  // A call has its own limit, and a stream of events may be silent for the whole beat.
  const dispatcher = (way ?? new Agent()).compose(
    (dispatch) => (request, handler) =>
      dispatch({ ...request, headersTimeout: 0, bodyTimeout: 0 }, handler),
  );
  return (to, init) => fetch(to, { ...init, dispatcher } as unknown as RequestInit);
}

/** The client offers no capability: no roots, and no way to call a model or to ask a person. */
async function open(
  transport: Transport,
  mode: "legacy" | "auto",
  signal: AbortSignal,
): Promise<Client> {
  const client = new Client(
    { name: "downbeat", version: VERSION },
    { versionNegotiation: { mode } },
  );
  const close = (): Promise<void> => transport.close().catch(() => undefined);
  signal.addEventListener("abort", close);
  try {
    await client.connect(transport, { signal, timeout: NEVER });
    return client;
  } catch (error) {
    await close();
    throw error;
  } finally {
    signal.removeEventListener("abort", close);
  }
}
