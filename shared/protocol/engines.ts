import type { Engine, Protocol, VendorEngine } from "./config.ts";
import type { ModelClient } from "./providers.ts";

interface Vendor {
  title: string;
  program: string;
  package: string;
  protocol: Protocol;
  /** The built-in agent's client that calls a model most as it does. */
  client: ModelClient;
}

export const VENDOR_ENGINES: Record<VendorEngine, Vendor> = {
  "claude-code": {
    title: "Claude Code",
    program: "claude",
    package: "@anthropic-ai/claude-code",
    protocol: "anthropic",
    client: "anthropic",
  },
  codex: {
    title: "Codex",
    program: "codex",
    package: "@openai/codex",
    protocol: "openai",
    client: "responses",
  },
};

export function isVendorEngine(engine: Engine): engine is VendorEngine {
  return typeof engine === "string" && engine !== "builtin";
}

export function explainMissingEngine(engine: VendorEngine): string {
  const { title, program, package: name } = VENDOR_ENGINES[engine];
  return (
    `${title} is not installed: there is no \`${program}\` on PATH. Run ` +
    `\`npm install --global ${name}\` where the runners work, or on AWS deploy with ` +
    `\`-c engines=${engine}\`.`
  );
}
