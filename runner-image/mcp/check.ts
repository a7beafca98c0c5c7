import type { GrantedServer } from "../../shared/protocol/mcp.ts";
import { type Finding, finding } from "../../shared/protocol/task.ts";
import { clip, describeError, plural } from "../../shared/protocol/text.ts";
import { Hub, type HubParts } from "./hub.ts";

const SPARE_SECONDS = 60;

/** Starts each server as a beat would, in the checkout that is there, and lists its tools. */
export async function checkServers(parts: HubParts, servers: GrantedServer[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const server of servers) {
    const name = clip(`MCP server ${server.name}`, 100);
    const hub = new Hub(parts, [server]);
    try {
      await hub.run(["true"], { timeoutSeconds: server.timeoutSeconds + SPARE_SECONDS });
      const tools = hub.servers.flatMap((one) => one.tools).map((tool) => tool.name);
      const detail = `${plural(tools.length, "tool")}: ${tools.join(", ")}`;
      findings.push(finding(name, "ok", clip(detail, 200)));
    } catch (error) {
      findings.push(finding(name, "failed", clip(describeError(error), 2000)));
    } finally {
      await hub.close();
    }
  }
  return findings;
}
