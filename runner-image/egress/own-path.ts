import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { sameSecret } from "../../shared/secrets/same-secret.ts";
import { LOOPBACK, type Relays } from "./network.ts";

export interface OwnPath {
  url: string;
  /** With no sandbox, other beats and other users share this loopback. */
  token: string;
  close(): void;
}

/** Has the supervisor answer the agent under a path, for requests with the right bearer token. */
export async function serveToAgent(
  path: string,
  listener: RequestListener,
  relays: Relays | undefined,
): Promise<OwnPath> {
  const token = randomUUID();
  const guarded: RequestListener = (request, response) =>
    sameSecret(request.headers.authorization ?? "", `Bearer ${token}`)
      ? listener(request, response)
      : void response.writeHead(403).end();
  const { port, close } = relays ? mount(path, guarded, relays) : await listen(guarded);
  return { url: `http://${LOOPBACK}:${port}${path}`, token, close };
}

type Listening = { port: number; close(): void };

/** On the gateway's port, since a Mac's sandbox can be opened to no third one. */
function mount(path: string, listener: RequestListener, relays: Relays): Listening {
  return { port: relays.gatewayPort, close: relays.serve(path, listener) };
}

async function listen(listener: RequestListener): Promise<Listening> {
  const server = createServer(listener).listen(0, LOOPBACK);
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  return { port, close: () => server.close().closeAllConnections() };
}
