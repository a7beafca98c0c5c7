import { LOOPBACK, proxyVariables, type Relays } from "../egress/network.ts";
import { ownNames } from "../egress/own-addresses.ts";
import type { Environment } from "../process/environment.ts";
import type { Tunnel } from "../shim/protocol.ts";

/** How programs are told of the proxy. The JVM takes no notice of the usual variables. */
export function relayEnvironment({ proxyPort }: Relays, home: string): Environment {
  const properties = ["http", "https"].map(
    (scheme) => `-D${scheme}.proxyHost=${LOOPBACK} -D${scheme}.proxyPort=${proxyPort}`,
  );
  const java = `${properties.join(" ")} -Duser.home=${home}`;
  return {
    ...proxyVariables(`http://${LOOPBACK}:${proxyPort}`, ownNames()),
    NODE_USE_ENV_PROXY: "1",
    GRADLE_OPTS: java,
    MAVEN_OPTS: `${java} -Daether.connector.http.useSystemProperties=true`,
  };
}

/** Programs go round a proxy to reach loopback, so a server listed there gets a tunnel too. */
export function tunnelsFor({ proxyPort, gatewayPort }: Relays, hosts: string[]): Tunnel[] {
  const listed = hosts.flatMap((pattern) => {
    const address = pattern.replace(/^localhost:/, `${LOOPBACK}:`);
    const [, host, port] = /^(127(?:\.\d{1,3}){3}):(\d+)$/.exec(address) ?? [];
    return host === undefined || Number(port) > 65_535 ? [] : { host, port: Number(port) };
  });
  return [
    { host: LOOPBACK, port: proxyPort, isProxy: true },
    { host: LOOPBACK, port: gatewayPort },
    ...listed,
  ];
}
