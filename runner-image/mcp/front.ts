import { getRequestListener } from "@hono/node-server";
import { createMcpHandler, type McpHttpHandler, Server } from "@modelcontextprotocol/server";
import type { Brief } from "../../shared/protocol/brief.ts";
import { VERSION } from "../../shared/protocol/version.ts";
import type { Relays } from "../egress/network.ts";
import { serveToAgent } from "../egress/own-path.ts";
import type { Reply } from "./reply.ts";
import type { ToolServer } from "./tool-server.ts";

const MCP_PATH = "/mcp/";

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
  const handlers = new Map(servers.map((one) => [MCP_PATH + one.alias, handlerFor(one, call)]));
  const listener = getRequestListener(
    (request) =>
      handlers.get(new URL(request.url).pathname)?.fetch(request) ??
      new Response(null, { status: 404 }),
    { overrideGlobalObjects: false },
  );
  const { url, token, close } = await serveToAgent(MCP_PATH, listener, relays);
  const headers = { Authorization: `Bearer ${token}` };
  const endpoints = servers.map(({ alias }) => [
    alias,
    { type: "http", url: url + alias, headers },
  ]);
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
