import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { LOOPBACK } from "../egress/network.ts";

/** Gives `run` a proxy that passes nothing on, and returns the addresses that it was asked for. */
export async function overhear(run: (proxy: string) => Promise<unknown>): Promise<string[]> {
  const asked: string[] = [];
  const proxy = createServer(({ url = "" }, response) => {
    asked.push(url);
    response.writeHead(403).end();
  }).on("connect", ({ url }, socket) => {
    asked.push(`https://${url}/`);
    socket.destroy();
  });
  await once(proxy.listen(0, LOOPBACK), "listening");
  try {
    await run(`http://${LOOPBACK}:${(proxy.address() as AddressInfo).port}`);
  } finally {
    proxy.close().closeAllConnections();
  }
  return asked;
}
