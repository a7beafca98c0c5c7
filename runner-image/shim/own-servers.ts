import { connect, type Socket } from "node:net";
import { isOwnAddress } from "../egress/own-addresses.ts";

const REQUEST = /^([A-Z]+) (?:http:\/\/)?\[?([\d.:]+?)\]?:(\d{1,5})(\/\S*)? (HTTP\/1\.[01])\r\n/;
const FOR_PROXY = /^(proxy-[\w-]+|connection(?!.*upgrade)):.*\r\n/gim;

/**
 * Takes a connection to the proxy. If it asks for a server of the sandbox's own, which the proxy
 * cannot reach, it is joined to that here. Any other goes to `onward`.
 */
export function divertOwn(client: Socket, onward: () => void): void {
  const hangUp = (): void => void client.destroy();
  client.on("error", hangUp).on("end", hangUp);
  client.once("data", (first: Buffer) => {
    client.pause().off("end", hangUp);
    const text = first.toString("latin1");
    const [line = "", method, host = "", port, path = "/", version] = REQUEST.exec(text) ?? [];
    if (!isOwnAddress(host) || Number(port) > 65_535) {
      client.unshift(first);
      return onward();
    }
    const server = connect({ host, port: Number(port), allowHalfOpen: true, noDelay: true });
    client.on("close", () => server.destroy());
    server.on("error", hangUp).on("connect", () => {
      if (method === "CONNECT") client.write("HTTP/1.1 200 OK\r\n\r\n");
      else
        server.write(
          `${method} ${path} ${version}\r\n${direct(text.slice(line.length))}`,
          "latin1",
        );
      client.pipe(server).pipe(client);
    });
  });
}

/** The connection is for one request, since the client might send the next for another host. */
function direct(rest: string): string {
  const [head = ""] = /^(.+\r\n)*/.exec(rest) ?? [];
  const kept = head.replace(FOR_PROXY, "");
  const closing = /^connection:/im.test(kept) ? "" : "Connection: close\r\n";
  return closing + kept + rest.slice(head.length);
}
