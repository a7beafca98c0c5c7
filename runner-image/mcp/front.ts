import { randomUUID, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { createMcpHandler, type McpHttpHandler, Server } from "@modelcontextprotocol/server";
import type { Brief } from "../../shared/protocol/brief.ts";
import { VERSION } from "../../shared/protocol/version.ts";
import { LOOPBACK, MCP_PATH, type Relays } from "../egress/network.ts";
import type { Reply } from "./reply.ts";
import type { ToolServer } from "./tool-server.ts";

type Call = (server: ToolServer, tool: string, input?: Record<string, unknown>) => Promise<Reply>;

export interface Front {
  endpoints: NonNullable<Brief["mcpServers"]>;
  close(): void;
}

/** Serves each server's allowed tools to the agent, and nothing else of it. */
export async function openFront(
  servers: ToolServer[],
  call: Call,
  relays?: Relays,
): Promise<Front> {
  // With no sandbox, other beats and other users share this loopback.
  const authorization = `Bearer ${randomUUID()}`;
  const handlers = new Map(servers.map((one) => [MCP_PATH + one.alias, handlerFor(one, call)]));
  const listener = getRequestListener(
    (request) => {
      if (!isSame(request.headers.get("authorization") ?? "", authorization))
        return new Response(null, { status: 403 });
      const handler = handlers.get(new URL(request.url).pathname);
      return handler?.fetch(request) ?? new Response(null, { status: 404 });
    },
    { overrideGlobalObjects: false },
  );
  const { port, close } = relays ? mount(listener, relays) : await listen(listener);
  const endpoints = servers.map(({ alias }) => {
    const url = `http://${LOOPBACK}:${port}${MCP_PATH}${alias}`;
    return [alias, { type: "http", url, headers: { Authorization: authorization } }];
  });
  return { endpoints: Object.fromEntries(endpoints), close };
}

function handlerFor(served: ToolServer, call: Call): McpHttpHandler {
  return createMcpHandler(
    () => {
      const { alias: name, instructions } = served;
      const options = { capabilities: { tools: {} }, instructions };
      const server = new Server({ name, version: VERSION }, options);
      server.setRequestHandler("tools/list", () => ({ tools: served.tools }));
      server.setRequestHandler("tools/call", ({ params }) =>
        call(served, params.name, params.arguments),
      );
      return server;
    },
    // A stream starts at once and is kept alive, so no client takes a slow tool for a lost one.
    { responseMode: "sse" },
  );
}

type Listening = { port: number; close(): void };

/** On the gateway's port, since a Mac's sandbox can be opened to no third one. */
function mount(listener: RequestListener, relays: Relays): Listening {
  relays.serveMcp(listener);
  return { port: relays.gatewayPort, close: () => relays.serveMcp(undefined) };
}

async function listen(listener: RequestListener): Promise<Listening> {
  const server = createServer(listener).listen(0, LOOPBACK);
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  return { port, close: () => server.close().closeAllConnections() };
}

function isSame(given: string, wanted: string): boolean {
  const [left, right] = [Buffer.from(given), Buffer.from(wanted)];
  return left.length === right.length && timingSafeEqual(left, right);
}
