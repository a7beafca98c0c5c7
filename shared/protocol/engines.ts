import type { Engine, Protocol, VendorEngine } from "./config.ts";

interface Vendor {
  title: string;
  program: string;
  package: string;
  protocol: Protocol;
}

export const VENDOR_ENGINES: Record<VendorEngine, Vendor> = {
  "claude-code": {
    title: "Claude Code",
    program: "claude",
    package: "@anthropic-ai/claude-code",
    protocol: "anthropic",
  },
  codex: { title: "Codex", program: "codex", package: "@openai/codex", protocol: "openai" },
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
