import { spawn } from "node:child_process";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { listen } from "./http.ts";
import { findTool } from "./tools.ts";

const program = (name) => realpathSync(findTool(name, "mcp/node_modules/.bin"));

export const everything = () => program("mcp-server-everything");
export const playwright = () => program("playwright-mcp");

/** The folder that a sandbox must be able to read, to run those two. */
export const installed = () => join(dirname(playwright()), "../..");

/** The reference server takes a port, and would listen on every address. */
const ON_LOOPBACK = `data:text/javascript,import { Server } from "node:net";
const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => process.send(this.address().port));
};`;

/** The reference server, behind a front that wants `token`, and that can be switched off. */
export async function remoteEverything(token, transport = "streamableHttp") {
  const child = spawn(process.execPath, ["--import", ON_LOOPBACK, everything(), transport], {
    env: {},
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  onTestFinished(() => void child.kill());
  const [port] = await once(child, "message");
  const remote = { isDown: false, calls: [] };
  const front = await listen((incoming, outgoing) => {
    const { method, url: path, headers } = incoming;
    if (remote.isDown) return void outgoing.writeHead(503).end("Closed for the day");
    if (headers.authorization !== `Bearer ${token}`) return void outgoing.writeHead(401).end();
    incoming.on("data", (chunk) => {
      const { method, params } = JSON.parse(chunk);
      if (method === "tools/call") remote.calls.push(params.name);
    });
    const onward = request({ host: "127.0.0.1", port, method, path, headers }, (reply) => {
      outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(outgoing);
    });
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  onTestFinished(front.close);
  return Object.assign(remote, { url: `${front.url}/${transport === "sse" ? "sse" : "mcp"}` });
}
