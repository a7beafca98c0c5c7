import type { Brief } from "../../shared/protocol/brief.ts";
import type { Environment } from "../process/environment.ts";
import type { Tool } from "./builtin/tool.ts";

export interface EngineContext {
  brief: Brief;
  gateway: { url: string; token: string };
  env: Environment;
  /** For the built-in agent: those of the brief's MCP servers. */
  tools?: Record<string, Tool>;
  print(text: string): void;
  /** Notes a shell command that has ended. */
  ran(command: string, exitCode: number | null): void;
}

/** Works in the current folder, and gives the result. An error must not quote the model. */
export type Engine = (context: EngineContext) => Promise<unknown>;
