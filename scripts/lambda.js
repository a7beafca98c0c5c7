import { readdir, readFile, writeFile } from "node:fs/promises";
import { brotliCompressSync } from "node:zlib";
import { build } from "esbuild";
import { buildModules } from "./bundle.js";

const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`/.source;
const DESCRIPTION = new RegExp(`\\.describe\\(\\s*(?:(?:${STRING})[\\s+,]*)+\\)`, "g");
const TO_JSON_SCHEMA = /^.*(\.processJSONSchema = |JSONSchemaMethod\(this).*[;,]$/gm;
const GITEA_METHOD = /^ {6}(\w+): \(.*\) => this\.request\([\s\S]*?^ {6}\}, params\)\),?$/gm;
const GITBEAKER_METHOD = /^ {2}(?!constructor)(\w+)\([^;]*?\) \{$[\s\S]*?^ {2}\}$/gm;
const RATE_LIMITING = /^(import .*'(rate-limiter-flexible|picomatch-browser)'|.* = Picomatch);$/gm;

const ALIASES = {
  "@aws-sdk/credential-provider-node": "./functions/lambda/credentials.ts",
  "@aws-sdk/endpoint-cache": "./functions/lambda/unused.ts",
  "@smithy/core/event-streams": "./functions/lambda/unused.ts",
  undici: "./functions/lambda/no-proxy.ts",
  // The same code as ES modules. Node's entry is CommonJS, of which nothing can be left out.
  yaml: "./node_modules/yaml/browser/index.js",
};

/** What no function runs and esbuild cannot tell so, by the file that it is cut from. */
const CUTS = [
  // The OpenAPI document is made here, so no function reads a description or makes a JSON schema.
  [/functions\/api\/openapi\.ts$/, () => 'export * from "../lambda/openapi.ts";'],
  [/shared\/protocol\/.*\.ts$/, (code) => code.replace(DESCRIPTION, "")],
  [/zod\/v4\/classic\/schemas\.js$/, (code) => code.replace(TO_JSON_SCHEMA, "")],
  // Three parts of lodash serve only the rules' `allows` option, which is never given.
  [
    /secretlint-rule-preset-recommend\/module\/index\.js$/,
    (code) => code.replace("= requireRegexpStringMatcher();", "= { matchPatterns: () => [] };"),
  ],
  // esbuild keeps every method of a class, and gitea-js has 400 in one.
  [/gitea-js\/dist\/index\.mjs$/, onlyNamedIn("shared/gitea", GITEA_METHOD)],
  [/@gitbeaker\/core\/dist\/index\.mjs$/, onlyNamedIn("shared/gitlab", GITBEAKER_METHOD)],
  // Our requester for Gitbeaker has no rate limiter, which is all that these two serve.
  [/@gitbeaker\/requester-utils\/dist\/index\.mjs$/, (code) => code.replace(RATE_LIMITING, "")],
  // For qs, it stands in for `WeakMap` on engines that have none.
  [/node_modules\/side-channel\/index\.js$/, () => "module.exports = () => new WeakMap();"],
  [/\/package\.json$/, (json) => JSON.stringify(JSON.parse(json), ["name", "version"])],
];

/** Cuts the methods of a service's client whose names are nowhere in its adapter. */
function onlyNamedIn(folder, method) {
  return async (code) => {
    const files = await readdir(folder);
    const sources = await Promise.all(files.map((file) => readFile(`${folder}/${file}`, "utf8")));
    const words = new Set(sources.join().match(/\w+/g));
    return code.replace(method, (whole, name) => (words.has(name) ? whole : ""));
  };
}

const cutUnused = {
  name: "cut-unused",
  setup({ onLoad }) {
    for (const [filter, cut] of CUTS)
      onLoad({ filter }, async ({ path }) => ({
        contents: await cut(await readFile(path, "utf8")),
        loader: "default",
      }));
  },
};

// Each bundle has its licences in a file beside it.
export const FOR_LAMBDA = {
  minify: true,
  legalComments: "none",
  alias: ALIASES,
  plugins: [cutUnused],
};

/** Builds one function, as small as it can be: its size is most of its cold start. */
export async function buildFunction(name) {
  const outdir = `dist/functions/${name}`;
  await buildModules(outdir, { index: `functions/${name}/handler.ts` }, FOR_LAMBDA);
  if (name === "api") await writeFile(`${outdir}/openapi.json.br`, await packedOpenApi());
}

async function packedOpenApi() {
  const { outputFiles } = await build({
    entryPoints: ["functions/api/openapi.ts"],
    absWorkingDir: process.cwd(),
    bundle: true,
    format: "esm",
    write: false,
  });
  const source = Buffer.from(outputFiles[0].contents).toString("base64");
  const { openApiDocument } = await import(`data:text/javascript;base64,${source}`);
  return brotliCompressSync(JSON.stringify(openApiDocument()));
}
