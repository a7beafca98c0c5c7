import type { GrantedServer } from "../../shared/protocol/mcp.ts";
import { statOf } from "./paths.ts";

/** The files that an engine's or a server's line names. What they load needs `sandbox.readPaths`. */
export function filesNamedBy(engine: string[], servers: GrantedServer[] = []): string[] {
  const words = [...engine, ...servers.flatMap((server) => ("argv" in server ? server.argv : []))];
  return words.filter((word) => word.startsWith("/") && statOf(word)?.isFile());
}
