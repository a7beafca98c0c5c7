import { rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";
import { writeNotices } from "./notices.js";

/** Some dependencies are CommonJS, and require Node's own modules. */
const REQUIRE =
  'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);';

/** A dependency's `import { z }` keeps all of zod, whose translations every runner would then load. */
const englishOnly = {
  name: "english-only",
  setup: ({ onLoad }) =>
    onLoad({ filter: /zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    })),
};

/** Splits the entries into ES modules, so that code behind an `import()` costs nothing till then. */
export async function buildModules(outdir, entryPoints, options = {}) {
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
    banner: { js: REQUIRE },
    loader: { ".md": "text" },
    metafile: true,
    logLevel: "warning",
    ...options,
    plugins: [englishOnly, ...(options.plugins ?? [])],
  });
  const used = reachable(metafile.outputs, Object.values(entryPoints));
  for (const path of Object.keys(metafile.outputs)) if (!used.has(path)) await rm(path);
  await writeNotices(outdir, { outputs: [...used].map((path) => metafile.outputs[path]) });
  await writeFile(`${outdir}/package.json`, '{ "type": "module" }\n');
}

/** esbuild also writes a chunk for each `import()` in code that it has left out. */
function reachable(outputs, sources) {
  const used = new Set(
    Object.keys(outputs).filter((path) => sources.includes(outputs[path].entryPoint)),
  );
  for (const path of used)
    for (const imported of outputs[path].imports) if (!imported.external) used.add(imported.path);
  return used;
}
