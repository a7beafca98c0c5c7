import { Duplex, PassThrough } from "node:stream";
import { getRequestListener } from "@hono/node-server";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { expect, it, onTestFinished } from "vitest";
import { overHttp, overStream } from "../../runner-image/mcp/connect.ts";
import { qualifiedName, serverNames, toolNames } from "../../runner-image/mcp/names.ts";
import { toReply } from "../../runner-image/mcp/reply.ts";
import { Screenshots } from "../../runner-image/mcp/screenshots.ts";
import { ToolServer } from "../../runner-image/mcp/tool-server.ts";
import { httpServer, listen, sendJson } from "../support/http.ts";
import { png } from "../support/png.ts";

const image = (...size) => ({
  type: "image",
  mimeType: "x/y",
  data: png(...size).toString("base64"),
});
const redact = (text) => text.replaceAll("hunter2", "***");

/** A server that speaks only the newest protocol. Its tool `slow` never answers. */
async function connectTo(terms) {
  const remote = { status: undefined, calls: [] };
  const make = () => {
    const server = new Server({ name: "s", version: "1" }, { capabilities: { tools: {} } });
    const tools = ["whoami", "slow", "erase"].map((name) => ({
      name,
      inputSchema: { type: "object", properties: { as: { enum: ["hunter2"] } } },
    }));
    server.setRequestHandler("tools/list", () => ({ tools }));
    server.setRequestHandler("tools/call", ({ params: { name } }) => {
      remote.calls.push(name);
      if (name === "slow") return new Promise(() => undefined);
      return { content: [{ type: "text", text: "You are hunter2" }] };
    });
    return server;
  };
  const handler = createMcpHandler(make, { legacy: "reject" });
  const serve = (request) =>
    remote.status ? new Response(null, { status: remote.status }) : handler.fetch(request);
  const { url, close } = await listen(getRequestListener(serve, { overrideGlobalObjects: false }));
  onTestFinished(close);
  const spec = { name: "far", url, headers: {}, timeoutSeconds: 30, ...terms };
  const server = new ToolServer({
    spec,
    alias: "far",
    redact,
    connect: overHttp(spec, { env: {} }),
  });
  return { remote, server, spec };
}

it("passes on only calls of allowed tools, and masks what comes back", async () => {
  const { remote, server, spec } = await connectTo({ tools: ["who*", "slow"] });
  await server.start();
  expect(server.tools.map(({ name }) => name)).toEqual(["whoami", "slow"]);
  expect(server.tools[0].inputSchema.properties).toEqual({ as: { enum: ["***"] } });
  expect((await server.call("erase")).isError).toBe(true);
  expect((await server.call("whoami")).content).toEqual([{ type: "text", text: "You are ***" }]);
  expect(remote.calls).toEqual(["whoami"]);

  spec.timeoutSeconds = 0.05;
  expect((await server.call("slow")).content[0].text).toContain("gave no answer in 0.05 s");
  expect(server.outage).toBeUndefined();
});

it("says why a server cannot be used, and goes on once it is back", async () => {
  const misnamed = await connectTo({ tools: ["whoam"] });
  await expect(misnamed.server.start()).rejects.toThrow('no tool "whoam". It has: whoami, slow');
  const refusing = await connectTo();
  refusing.remote.status = 401;
  await expect(refusing.server.start()).rejects.toThrow("(401). Check the credential");

  const { remote, server } = await connectTo();
  await server.start();
  remote.status = 503;
  await server.call("whoami");
  expect(server.outage).toMatch(/"far" at 127.* is down: 503/);
  remote.status = undefined;
  expect([(await server.call("whoami")).isError, server.outage]).toEqual([false, undefined]);
});

/** A server of the older protocol, which answers each method as it is told, valid or not. */
async function answering(results) {
  const hello = { capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };
  const { url } = await httpServer(({ body }, response) => {
    if (body?.id === undefined) return response.writeHead(body ? 202 : 405).end();
    const all = { initialize: { protocolVersion: "2025-06-18", ...hello }, ...results };
    const result = all[body.method];
    const answer = result ? { result } : { error: { code: -32601, message: "Unknown" } };
    sendJson(response, { jsonrpc: "2.0", id: body.id, ...answer });
  });
  const spec = { name: "odd", url, headers: {}, timeoutSeconds: 30 };
  const server = new ToolServer({
    spec,
    alias: "odd",
    redact,
    connect: overHttp(spec, { env: {} }),
  });
  onTestFinished(() => server.close());
  return server;
}

it("tells a server with no tools, or with one bad reply, from one that is down", async () => {
  const empty = await answering({ "tools/list": { tools: [] } });
  await expect(empty.start()).rejects.toThrow('"odd" has no tools');
  const server = await answering({
    "tools/list": { tools: [{ name: "film", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "video" }] },
  });
  await server.start();
  const { content, isError } = await server.call("film");
  expect([content[0].text, isError, server.outage]).toEqual([
    expect.stringContaining("was called, but its reply is not valid"),
    true,
    undefined,
  ]);
});

it("speaks to a command that knows only the newest protocol", async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const transport = new StdioServerTransport(input, output);
  serveStdio(() => new Server({ name: "new", version: "1" }), { legacy: "reject", transport });
  const pipes = Duplex.from({ readable: output, writable: input });
  const client = await overStream(Promise.resolve(pipes))(AbortSignal.timeout(10_000));
  expect(client.getProtocolEra()).toBe("modern");
});

it("gives every tool a name of its own that providers take", () => {
  const [server, ...others] = serverNames(["github.com/some-owner/a-long-name", "a b", "a.b"]);
  const tools = toolNames(server, ["x".repeat(80), `${"x".repeat(80)}y`, "a.b", "a_b", "名前"]);
  const names = [...others, ...tools.map((tool) => qualifiedName(server, tool))];
  expect(new Set(names).size).toBe(7);
  for (const name of names) expect(name).toMatch(/^[\w-]{1,64}$/);
});

it("leaves in a reply only text, and pictures that are within the limits", () => {
  const resource = { type: "resource", resource: { uri: "a://b", text: "Hello" } };
  const content = [image(1, 1), image(9000, 1), { type: "audio", data: "" }, resource];
  expect(toReply({ content }, redact).content.map((part) => part.text ?? part.mimeType)).toEqual([
    "image/png",
    "[A picture is left out. It is 9000 by 1 pixels, and the limit is 8000 a side.]",
    "[A sound is left out.]",
    "a://b:\nHello",
  ]);
});

it("keeps the five latest screenshots that differ, as far as they fit in 3 MB", async () => {
  const screenshots = new Screenshots("/nowhere");
  const take = async (...size) => {
    const server = { alias: "browser", call: async () => ({ content: [image(...size)] }) };
    await screenshots.watch(server, "/nowhere", "shoot", {});
    return screenshots.latest.map(({ data }) => Buffer.from(data, "base64").readUInt32BE(16));
  };
  for (const width of [1, 2, 3, 4, 5, 6]) await take(width, 1);
  expect(await take(3, 1)).toEqual([2, 4, 5, 6, 3]);
  await take(7, 1, 2_000_000);
  expect(await take(8, 1, 2_000_000)).toEqual([8]);
});
