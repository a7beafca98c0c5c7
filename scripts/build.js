import { execFileSync } from "node:child_process";
import { copyFile, mkdir, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildDashboard } from "./build-dashboard.js";
import { englishOnly } from "./english-only.js";
import { writeNotices } from "./notices.js";

const FUNCTIONS = ["api", "webhook", "gateway", "dispatcher", "heartbeat", "routine", "task-state"];
const GRAMMARS = ["javascript", "typescript", "tsx", "python", "go", "rust", "java"];

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/**
 * Bundled, because runners, agents and Lambdas start often, and loading modules is most of a start.
 */
async function bundle(outdir, entryPoints, options = {}) {
  const { metafile } = await build({
    absWorkingDir: process.cwd(),
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    platform: "node",
    format: "esm",
    target: "node20",
    mainFields: ["module", "main"],
    plugins: [englishOnly],
    // proxy-chain knows its own errors by the name of their class.
    keepNames: true,
    loader: { ".md": "text" },
    // Some dependencies are CommonJS, and require Node's own modules.
    banner: {
      js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
    },
    metafile: true,
    logLevel: "warning",
    ...options,
  });
  await writeFile(`${outdir}/package.json`, '{ "type": "module" }\n');
  await writeNotices(outdir, metafile);
}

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
  bundle("dist/cli", { downbeat: "cli/main.ts" }, { external: ["libsql", "@copilotkit/aimock"] }),
  bundle("dist/library", { index: "library/index.ts" }, { external: ["libsql"] }),
  bundle("dist/runner-image", {
    runner: "runner-image/main.ts",
    agent: "runner-image/engines/main.ts",
    shim: "runner-image/shim/main.ts",
    proxy: "runner-image/egress/main.ts",
  }),
  bundle("dist/infra", { index: "infra/index.ts", app: "infra/app.ts" }, { packages: "external" }),
  buildDashboard("dist/functions/api/dashboard"),
  ...FUNCTIONS.map((name) =>
    bundle(`dist/functions/${name}`, { index: `functions/${name}/handler.ts` }),
  ),
]);
await copyFile("runner-image/Dockerfile", "dist/runner-image/Dockerfile");
await copyGrammars("dist/runner-image/grammars");
execFileSync(
  process.execPath,
  ["node_modules/typescript/bin/tsc", "--project", "tsconfig.types.json"],
  { stdio: "inherit" },
);
