import { fork } from "node:child_process";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { availableParallelism, cpus, totalmem } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

// `npm run bench`, or `npm run bench -- throughput scale` for some of those in `benchmarks/`.
// With `PROFILE=<folder>`, each leaves a CPU profile there.

const HERE = fileURLToPath(new URL(".", import.meta.url));
/** Within the project, so that a bundle finds the packages that have native parts. */
const BUNDLES = join(HERE, "../../node_modules/.cache/bench");

/** Lets the tests' fixtures run outside vitest, whose module loader would slow the product down. */
const fixtures = {
  name: "fixtures",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^vitest$/ }, () => ({ path: join(HERE, "clean-up.ts") }));
    onLoad({ filter: /\/test\/.*\.ts$/ }, async ({ path }) => {
      const url = JSON.stringify(pathToFileURL(path));
      return {
        contents: (await readFile(path, "utf8")).replaceAll("import.meta.url", url),
        loader: "ts",
      };
    });
  },
};

/** Each has a process of its own, with none of this machine's variables but its `PATH` and authorities. */
async function run(name) {
  const outfile = join(BUNDLES, `${name}.mjs`);
  const contents = `
    import benchmark from "./benchmarks/${name}.ts";
    import { cleanUp } from "./clean-up.ts";
    const figures = await benchmark().finally(cleanUp);
    process.send(figures, () => process.exit());`;
  await build({
    stdin: { contents, resolveDir: HERE },
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    mainFields: ["module", "main"],
    external: ["libsql", "@copilotkit/aimock", "esbuild"],
    loader: { ".md": "text" },
    banner: {
      js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
    },
    plugins: [fixtures],
  });
  const { PATH, NODE_EXTRA_CA_CERTS, PROFILE } = process.env;
  const child = fork(outfile, {
    env: { PATH, NODE_EXTRA_CA_CERTS, AWS_EC2_METADATA_DISABLED: "true" },
    execArgv: PROFILE
      ? ["--cpu-prof", `--cpu-prof-dir=${PROFILE}`, `--cpu-prof-name=${name}.cpuprofile`]
      : [],
  });
  let figures;
  child.on("message", (message) => {
    figures = message;
  });
  await once(child, "close");
  return figures;
}

function show({ measure, value, unit = "", atMost, atLeast }) {
  const figure = value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
  const isMet = value <= (atMost ?? value) && value >= (atLeast ?? value);
  const bound = atMost === undefined ? `at least ${atLeast}` : `at most ${atMost}`;
  const verdict = (atMost ?? atLeast) === undefined ? "" : `${bound}: ${isMet ? "met" : "MISSED"}`;
  return `  ${measure.padEnd(62)} ${figure.padStart(9)} ${unit.padEnd(6)} ${verdict}`.trimEnd();
}

const known = (await readdir(join(HERE, "benchmarks"))).map((file) => basename(file, ".ts"));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". There are: ${known.join(", ")}.`);
  process.exit(2);
}

const memory = Math.round(totalmem() / 2 ** 30);
console.log(
  `Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory} GB`,
);
for (const name of asked.length > 0 ? asked : known) {
  console.log(`\n${name}`);
  const figures = await run(name);
  // A missed target is a figure like any other. Only a benchmark that broke is a failure.
  if (figures === undefined) process.exitCode = 1;
  else console.log(figures.map(show).join("\n"));
}
