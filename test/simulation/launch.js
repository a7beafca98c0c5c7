import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/**
 * Runs seeds, and gives their results in order. `bug` edits one file of the product as it is bundled.
 * `until` is asked after each run whether that was enough.
 */
export async function runSeeds(
  seeds,
  { bug, workers = 1, traces = false, until = () => false } = {},
) {
  const folder = await mkdtemp(join(tmpdir(), "downbeat-simulation-"));
  const [waiting, runs] = [[...seeds], []];
  async function work(program) {
    const child = fork(program, {
      env: {},
      execArgv: ["--max-semi-space-size=64"],
    });
    const died = once(child, "exit").then(([code]) =>
      Promise.reject(new Error(`A worker exited with ${code}.`)),
    );
    while (waiting.length > 0) {
      child.send({ seed: waiting.shift(), traces });
      const [run] = await Promise.race([once(child, "message"), died]);
      runs.push(run);
      if (until(run)) waiting.length = 0;
    }
    child.disconnect();
    await died.catch(() => undefined);
  }
  try {
    const program = await bundle(folder, bug);
    await Promise.all(Array.from({ length: workers }, () => work(program)));
  } finally {
    await rm(folder, { recursive: true });
  }
  return runs.sort((a, b) => a.seed - b.seed);
}

async function bundle(folder, bug) {
  const outfile = join(folder, "worker.mjs");
  const plugin = {
    name: "simulation",
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^\.\/find\.ts$/ }, ({ resolveDir }) =>
        resolveDir === join(ROOT, "runner-image/reports")
          ? { path: join(ROOT, "test/simulation/world/no-reports.ts") }
          : undefined,
      );
      onResolve({ filter: /\/git\/bundle\.ts$/ }, () => ({
        path: join(ROOT, "test/simulation/world/no-bundles.ts"),
      }));
      if (bug === undefined) return;
      onLoad({ filter: new RegExp(`/${bug.file}$`) }, async ({ path }) => ({
        contents: plant(await readFile(path, "utf8"), bug),
        loader: "ts",
      }));
    },
  };
  await build({
    entryPoints: [join(ROOT, "test/simulation/worker.ts")],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    mainFields: ["module", "main"],
    loader: { ".md": "text" },
    banner: {
      js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
    },
    plugins: [plugin],
    logLevel: "silent",
  });
  return outfile;
}

function plant(source, { file, from, to }) {
  const parts = source.split(from);
  if (parts.length !== 2)
    throw new Error(`${file} has "${from}" ${parts.length - 1} times, and not once.`);
  return parts.join(to);
}

export function tally(runs) {
  const counts = {};
  for (const [name, count] of runs.flatMap((run) => Object.entries(run.counts))) {
    counts[name] = (counts[name] ?? 0) + count;
  }
  return counts;
}

export function range(first, count) {
  return Array.from({ length: count }, (_, at) => first + at);
}
