import { execFileSync } from "node:child_process";
import { copyFile, mkdir, rm } from "node:fs/promises";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { buildDashboard } from "./build-dashboard.js";
import { buildModules } from "./bundle.js";

const FUNCTIONS = ["api", "webhook", "gateway", "dispatcher", "heartbeat", "routine", "task-state"];
const GRAMMARS = ["javascript", "typescript", "tsx", "python", "go", "rust", "java", "bash"];

const FOR_LAMBDA = {
  minify: true,
  // Each bundle has its licences in a file beside it.
  legalComments: "none",
  alias: {
    "@aws-sdk/credential-provider-node": "./functions/lambda/credentials.ts",
    undici: "./functions/lambda/no-proxy.ts",
    // The same code as ES modules. Node's entry is CommonJS, of which nothing can be left out.
    yaml: "./node_modules/yaml/browser/index.js",
  },
};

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
  ...FUNCTIONS.map((name) =>
    buildModules(`dist/functions/${name}`, { index: `functions/${name}/handler.ts` }, FOR_LAMBDA),
  ),
]);
await copyFile("runner-image/Dockerfile", "dist/runner-image/Dockerfile");
await copyGrammars("dist/runner-image/grammars");
execFileSync(
  process.execPath,
  ["node_modules/typescript/bin/tsc", "--project", "tsconfig.types.json"],
  { stdio: "inherit" },
);
