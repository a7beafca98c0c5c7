import { isDeepStrictEqual } from "node:util";
import {
  addressOf,
  type GrantedServer,
  type McpServer,
  type McpServers,
  secretsOf,
} from "../../protocol/mcp.ts";
import { fillPlaceholders, PLACES, type Placeholder } from "../../protocol/mcp-placeholders.ts";
import { explainMissingSecret } from "../../protocol/provider.ts";
import type { Assignment } from "../../protocol/runner.ts";
import type { Trust } from "../../protocol/trust.ts";
import type { Secrets } from "../core/ports.ts";
import type { AgentConfig } from "../org/agent-config.ts";

/** Long enough for `npx` to download a server. */
const TIMEOUT_SECONDS = 120;

export type NamedServer = McpServer & { name: string };

export interface ServerGrant {
  mcpServers: GrantedServer[];
  secrets: Assignment["secrets"];
}

/** The servers that any of these roles has in a repository. A role's own win, by name. */
export function serversOf(
  repo: { mcpServers?: McpServers },
  roles: Pick<AgentConfig, "mcpServers">[],
): NamedServer[] {
  const all = roles
    .flatMap(({ mcpServers }) => Object.entries({ ...repo.mcpServers, ...mcpServers }))
    .flatMap(([name, server]) => (server.disabled ? [] : { ...server, name }));
  return all.filter((one, at) => all.findIndex((other) => isDeepStrictEqual(one, other)) === at);
}

/** A replay must leave no trace, and a remote server's tools may well leave one. */
export function isAllowed(server: McpServer, trust: Trust, isReplay: boolean): boolean {
  const isRemote = server.command === undefined;
  return (trust === "standard" || server.lowTrust === true) && !(isReplay && isRemote);
}

export async function grantServers(
  store: Secrets,
  servers: NamedServer[],
): Promise<ServerGrant | { missing: string }> {
  const values = new Map<string, string>();
  const valueFor = ({ references }: Placeholder): string | undefined =>
    references.map((one) => values.get(one)).find((value) => value !== undefined);
  for (const server of servers) {
    for (const secret of secretsOf(server)) {
      for (const reference of secret.references) {
        const value = valueFor(secret) === undefined ? await store.resolve(reference) : undefined;
        if (value !== undefined) values.set(reference, value);
      }
      if ((valueFor(secret) ?? secret.fallback) !== undefined) continue;
      const what = `credential for the MCP server "${server.name}"`;
      return { missing: explainMissingSecret(what, secret.references[0] ?? "") };
    }
  }
  const fill = (one: Placeholder): string | undefined =>
    PLACES.includes(one.name) ? undefined : (valueFor(one) ?? one.fallback);
  return {
    mcpServers: servers.map((server) => grant(server, fill)),
    secrets: [...values].map(([reference, value]) => ({ reference, value })),
  };
}

function grant(server: NamedServer, fill: (one: Placeholder) => string | undefined): GrantedServer {
  const { name, tools, timeoutSeconds = TIMEOUT_SECONDS, command = "", args = [], cwd } = server;
  const filled = (texts: Record<string, string> = {}): Record<string, string> =>
    Object.fromEntries(
      Object.entries(texts).map(([key, text]) => [key, fillPlaceholders(text, fill)]),
    );
  const common = { name, tools, timeoutSeconds };
  const address = addressOf(server);
  if (address !== undefined) {
    const url = fillPlaceholders(address, fill);
    return { ...common, url, headers: filled(server.headers), isSse: server.type === "sse" };
  }
  const env = filled(server.env);
  // Some clients take a whole command line in `command`.
  const words = args.length === 0 && /^[^/]\S*\s/.test(command) ? splitLine(command) : [command];
  const argv = [...words, ...args].map((word) =>
    fillPlaceholders(word, (one) => (Object.hasOwn(env, one.name) ? env[one.name] : fill(one))),
  );
  return { ...common, argv, env, cwd };
}

/** At spaces outside quotes. No shell reads the line, so a secret in it stays one word. */
function splitLine(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/(["'])(.*?)\1/g, "$2"));
}
