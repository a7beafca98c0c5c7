import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

const NOTICES = "THIRD-PARTY-NOTICES.txt";
const HEADING = "The code in this folder includes these packages, each under its own licence.";
const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const STANDARD_TERMS = new RegExp(
  [
    "TERMS AND CONDITIONS FOR USE.*?such warranty or additional liability\\.",
    "APPENDIX: How to apply.*?third-party archives\\.",
    "Licensed under the Apache License.*?limitations under the License\\.",
    "Permission is hereby granted.*?DEALINGS IN THE SOFTWARE\\.",
  ]
    .join("|")
    .replaceAll(" ", "\\s+"),
  "gs",
);
const LEGAL_FILE = /^(licen[cs]e|copying|notice)/i;

/**
 * Writes the licences of the packages that esbuild's `metafile` says it bundled. Each bundle has its
 * own, because a Lambda and the runner's image are shipped by themselves.
 */
export async function writeNotices(outdir, metafile) {
  const packages = await Promise.all(bundledFolders(metafile).map(readPackage));
  if (packages.length > 0) await writeFile(join(outdir, NOTICES), render(packages));
}

function bundledFolders({ outputs }) {
  const sources = Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs));
  return [...new Set(sources.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []))];
}

async function readPackage(folder) {
  const read = async (name) => (await readFile(join(folder, name), "utf8")).trim();
  const { name, version, license } = JSON.parse(await read("package.json"));
  const files = (await readdir(folder)).filter((file) => LEGAL_FILE.test(file)).sort();
  if (files.length === 0 && !license)
    throw new Error(`${name} states no licence, so it may not be bundled. Use another package.`);
  const texts = await Promise.all(files.map(read));
  return {
    title: `${name} ${version}`,
    text: texts.join("\n\n") || `Under the standard ${license} licence, with no text of its own.`,
  };
}

/** Each text is given once, since one library may come as a hundred packages. */
function render(packages) {
  const titles = new Map();
  for (const { title, text } of packages.sort((a, b) => a.title.localeCompare(b.title, "en")))
    titles.set(text, (titles.get(text) ?? new Set()).add(title));
  const given = new Map();
  const sections = [...titles].map(
    ([text, set]) => `${[...set].join("\n")}\n\n${withoutRepeats(text, [...set][0], given)}`,
  );
  return `${[HEADING, ...sections].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

/** Most copies of a licence differ only in their copyright line, and in how they are wrapped. */
function withoutRepeats(text, title, given) {
  return text.replace(STANDARD_TERMS, (terms) => {
    const words = terms.replace(/\W+/g, " ");
    if (given.has(words)) return `[The same terms as are given above for ${given.get(words)}.]`;
    given.set(words, title);
    return terms;
  });
}
