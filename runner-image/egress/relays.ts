import { once } from "node:events";
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream/promises";
import type { Dispatcher } from "undici";
import { commandToAllow, HostPattern, patternFor } from "../../shared/protocol/hosts.ts";
import { clip, describeError } from "../../shared/protocol/text.ts";
import { LOOPBACK, type Relays, type RelayTerms } from "./network.ts";
import { type Objection, type Route, startProxy, type Target } from "./proxy.ts";

const MAX_REFUSALS = 10;
/** A model may think for minutes before it answers. */
const NO_TIME_LIMITS = { headersTimeout: 0, bodyTimeout: 0 };
const HOP_BY_HOP = /^(host|connection|keep-alive|transfer-encoding|expect|upgrade|te|proxy-.*)$/;

type Transport = { dispatcher: Dispatcher } | typeof NO_TIME_LIMITS;

interface RelayOptions {
  /** For a supervisor that must itself go through a proxy. */
  toGateway?: Transport;
  /** Whether untrusted code has the supervisor's loopback for its own. */
  sharesLoopback?: boolean;
}

export async function openRelays(
  { assignment: { allowedHosts }, model }: RelayTerms,
  route: Route,
  { toGateway = NO_TIME_LIMITS, sharesLoopback }: RelayOptions = {},
): Promise<Relays> {
  const refusals = new Map<string, Refused>();
  let isOpen = false;
  const note = (refused: Refused): string => {
    if (refusals.size < MAX_REFUSALS) refusals.set(refused.text, refused);
    return withCommand([refused], allowedHosts).join("");
  };
  const proxy = await startProxy({
    host: LOOPBACK,
    port: 0,
    hostsOf: async () => (isOpen ? allowedHosts : []),
    route,
    admitsOwn: sharesLoopback,
    onRefusal: (target, why) => note(explain(target, why, isOpen)),
  });
  proxy.on("tunnelConnectFailed", ({ response }: { response: IncomingMessage }) => {
    if (response.statusCode !== 403) return;
    note({
      text:
        "The next proxy refused an allowed host. If its address is private, add that address to " +
        "sandbox.allowedHosts too.",
    });
  });
  const own = new Map<string, RequestListener>();
  const toModel = relayTo(toGateway, model.url);
  const gateway = createServer((incoming, outgoing) => {
    const [, listener = toModel] = [...own].find(([path]) => incoming.url?.startsWith(path)) ?? [];
    listener(incoming, outgoing);
  });
  await once(gateway.listen(0, LOOPBACK), "listening");
  return {
    proxyPort: proxy.port,
    gatewayPort: (gateway.address() as AddressInfo).port,
    setOpen(open) {
      isOpen = open;
      proxy.closeConnections();
    },
    serve(path, listener) {
      own.set(path, listener);
      return () => void own.delete(path);
    },
    takeRefusals() {
      const taken = withCommand([...refusals.values()], allowedHosts);
      refusals.clear();
      return taken;
    },
    async close() {
      gateway.close().closeAllConnections();
      await proxy.close(true);
    },
  };
}

interface Refused {
  text: string;
  /** The pattern that would allow it. */
  missing?: string;
}

function explain({ hostname, port }: Target, why: Objection, isOpen: boolean): Refused {
  const host = clip(patternFor(hostname, port), 200);
  if (!isOpen)
    return { text: `${host} was refused: below standard trust, only setup has a network.` };
  if (why.kind === "unknown") return { text: `${host} is allowed, but has no address.` };
  const missing = why.kind === "private" ? patternFor(why.address, port) : host;
  const what = why.kind === "private" ? `its private address, ${missing},` : "it";
  return {
    text: `${host} was refused. To allow it, add ${what} to sandbox.allowedHosts.`,
    // Untrusted code chose this name, and a person will paste it into a shell.
    missing: HostPattern.safeParse(missing).data,
  };
}

/** The command sets the whole list, so one for each host would undo the one before. */
function withCommand(all: Refused[], allowed: string[]): string[] {
  const hosts = all.flatMap(({ missing }) => missing ?? []);
  const command = commandToAllow(allowed, hosts);
  if (hosts.length > 1) return [...all.map(({ text }) => text), `To allow them all: ${command}`];
  return all.map(({ text, missing }) => (missing ? `${text.slice(0, -1)}: ${command}` : text));
}

/** The gateway on loopback, for the many programs that take no notice of proxy settings. */
function relayTo(transport: Transport, gatewayUrl: string): RequestListener {
  const forward = async (incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> => {
    const hungUp = new AbortController();
    outgoing.on("close", () => hungUp.abort());
    const { pathname, search } = new URL(incoming.url ?? "/", "http://relay");
    // Many beats call no model. Once bundled, a CommonJS package has only its default export.
    const { request } = (await import("undici")).default;
    const reply = await request(gatewayUrl + pathname + search, {
      ...transport,
      method: incoming.method ?? "GET",
      headers: endToEnd(incoming.headers),
      body: incoming,
      signal: hungUp.signal,
    });
    await pipeline(reply.body, outgoing.writeHead(reply.statusCode, endToEnd(reply.headers)));
  };
  return (incoming, outgoing) => {
    forward(incoming, outgoing).catch((error: unknown) => {
      if (outgoing.headersSent) outgoing.destroy();
      else outgoing.writeHead(502).end(`The gateway cannot be reached: ${describeError(error)}`);
    });
  };
}

function endToEnd<Headers extends object>(headers: Headers): Headers {
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)),
  ) as Headers;
}
