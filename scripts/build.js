import { execFileSync } from "node:child_process";
import { copyFile, mkdir, rm } from "node:fs/promises";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { buildDashboard } from "./build-dashboard.js";
import { buildModules } from "./bundle.js";
import { buildFunction } from "./lambda.js";

const FUNCTIONS = ["api", "webhook", "gateway", "dispatcher", "heartbeat", "routine", "task-state"];
const GRAMMARS = ["javascript", "typescript", "tsx", "python", "go", "rust", "java", "bash"];

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** The parser is WebAssembly, so one build serves every platform. It is read when first needed. */
async function copyGrammars(outdir) {
  const files = [
    "web-tree-sitter/web-tree-sitter.wasm",
    ...GRAMMARS.map((name) => `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`),
    "@vscode/tree-sitter-wasm/LICENSE",
  ];
  await mkdir(outdir);
  for (const file of files) await copyFile(`node_modules/${file}`, `${outdir}/${basename(file)}`);
}

await rm("dist", { recursive: true, force: true });
await Promise.all([
  // One has a native part, and only the demo needs the other.
  buildModules(
    "dist/cli",
    { downbeat: "cli/main.ts" },
    { external: ["libsql", "@copilotkit/aimock"] },
  ),
  buildModules(
    "dist/library",
    { index: "library/index.ts" },
    { external: ["libsql"], keepNames: true },
  ),
  buildModules("dist/runner-image", {
    runner: "runner-image/main.ts",
    agent: "runner-image/engines/main.ts",
    shim: "runner-image/shim/main.ts",
    toolchains: "runner-image/toolchains/main.ts",
    proxy: "runner-image/egress/main.ts",
  }),
  buildModules(
    "dist/infra",
    { index: "infra/index.ts", app: "infra/app.ts" },
    { packages: "external" },
  ),
  buildDashboard("dist/functions/api/dashboard"),
  ...FUNCTIONS.map(buildFunction),
]);
await copyFile("runner-image/Dockerfile", "dist/runner-image/Dockerfile");
await copyGrammars("dist/runner-image/grammars");
execFileSync(
  process.execPath,
  ["node_modules/typescript/bin/tsc", "--project", "tsconfig.types.json"],
  { stdio: "inherit" },
);
