import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { createGateway, type GatewayOptions } from "../../functions/gateway/app.ts";
import { createWebhook } from "../../functions/webhook/app.ts";
import { errorCode } from "../../shared/protocol/text.ts";
import { UsageError } from "../errors.ts";

const GATEWAY_PATH = "/gateway";

export interface LocalServer {
  url: string;
  gatewayUrl: string;
  close(): Promise<void>;
}

/** The API, the gateway and the webhook, on loopback. Port 0 takes any that is free. */
export async function startServer(
  api: Hono,
  gateway: GatewayOptions,
  port: number,
): Promise<LocalServer> {
  const app = new Hono()
    .route("/", createWebhook(gateway))
    .mount(GATEWAY_PATH, createGateway(gateway).fetch)
    .mount("/", api.fetch);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    const why =
      errorCode(error) === "EADDRINUSE" ? "is in use" : `cannot be used (${errorCode(error)})`;
    throw new UsageError(`Port ${port} ${why}. Choose another with --port.`);
  }
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    gatewayUrl: url + GATEWAY_PATH,
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}
