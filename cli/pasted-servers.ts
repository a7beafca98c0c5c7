import { isObject } from "../shared/kernel/org/merge-patch.ts";
import type { Settings } from "../shared/protocol/config.ts";

/** VS Code's `mcp.json` says `servers`, and lists in `inputs` the secrets that it would ask for. */
export function withServersRenamed(settings: Settings): Settings {
  const { servers, inputs: _, ...rest } = settings;
  return isObject(servers) && !("mcpServers" in rest) ? { ...rest, mcpServers: servers } : settings;
}

/** A README shows a whole file, where only the value of its one key is wanted. */
export function unwrapServers(given: unknown): unknown {
  if (!isObject(given)) return given;
  const { mcpServers, ...rest } = withServersRenamed(given);
  return isObject(mcpServers) && Object.keys(rest).length === 0 ? mcpServers : given;
}
