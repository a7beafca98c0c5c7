import type { CiJob } from "../ci/job.ts";
import { inTurn, joinWords } from "../shell.ts";
import { exists, has, type Tree } from "../tree.ts";
import { type Ecosystem, type Project, sightings } from "./ecosystem.ts";

// Setup only configures. The tests build, so that they never run on an earlier edit's programs.

export const cmake: Ecosystem = { family: "c", marker: /^CMakeLists\.txt$/, detect: detectCmake };
export const meson: Ecosystem = { family: "c", marker: /^meson\.build$/, detect: detectMeson };
export const autotools: Ecosystem = {
  family: "c",
  marker: /^configure\.ac$/,
  detect: detectAutotools,
};

/** An option that switches a project's tests on. */
const BUILDS_TESTS = /(^|[_-])(unit_?)?test(s|ing)?$/i;
/** Options that switch things off, or need tools or servers of their own. */
const SPECIAL =
  /(^|[_-])(no|without|disable|skip|install)[_-]|valgrind|sanitiz|[amt]san|coverage|fuzz|bench|perf|docs?$|cuda|system|integration|network|online|32/i;

async function detectCmake(tree: Tree, jobs: CiJob[]): Promise<Project | undefined> {
  const text = await readBuildFiles(tree, "CMakeLists.txt");
  if (!/\b(enable_testing\s*\(|include\s*\(\s*CTest\b)/i.test(text)) return undefined;
  const job = jobs.find(
    ({ text }) => /\bcmake\b/.test(text) && /\bctest\b|make (test|check)\b/.test(text),
  );
  const declared = [...text.matchAll(/option\s*\(\s*(\w+)\s+"(?:\\.|[^"\\])*"\s*([^\s)]*)/gi)];
  const off = declared.flatMap(([, name = "", value = ""]) => (isOn(value) ? [] : name));
  const options = switchedOn(off, job).map((name) => `-D${name}=ON`);
  const folder = buildFolder(tree);
  return {
    setup: joinWords("cmake", "-S", ".", "-B", folder, options),
    test: inTurn(
      `cmake --build ${folder} --parallel 4`,
      `ctest --test-dir ${folder} --output-on-failure`,
    ),
    job,
  };
}

async function detectMeson(tree: Tree, jobs: CiJob[]): Promise<Project | undefined> {
  if (!/^\s*test\s*\(/m.test(await readBuildFiles(tree, "meson.build"))) return undefined;
  const job = sightings(jobs, /^(meson test|ninja .*\btest)\b/)[0]?.job;
  const text = (await tree.read("meson.options")) || (await tree.read("meson_options.txt"));
  const off = new Map(
    text.split(/^\s*option\s*\(/m).flatMap((option) => {
      const [, name = "", value] =
        /^\s*'([\w-]+)'.*?\bvalue\s*:\s*(false|'disabled')/s.exec(option) ?? [];
      return value === undefined ? [] : [[name, value === "false" ? "true" : "enabled"] as const];
    }),
  );
  const options = switchedOn([...off.keys()], job).map((name) => `-D${name}=${off.get(name)}`);
  const folder = buildFolder(tree);
  return {
    setup: joinWords("meson", "setup", folder, options),
    test: `meson test -C ${folder} --print-errorlogs`,
    job,
  };
}

async function detectAutotools(tree: Tree, jobs: CiJob[]): Promise<Project | undefined> {
  if (!has(tree, "configure.ac")) return undefined;
  if (!/^\s*(TESTS\s*\+?=|check-local:)/m.test(await readBuildFiles(tree, "Makefile.am")))
    return undefined;
  return {
    setup: inTurn(!has(tree, "configure") && "autoreconf --install", "./configure"),
    test: "make check VERBOSE=1",
    job: sightings(jobs, /^make .*\b(dist)?check\b/)[0]?.job,
  };
}

/** The root's file, if there is one, with those of the test folders. No comments. */
async function readBuildFiles(tree: Tree, name: string): Promise<string> {
  if (!has(tree, name)) return "";
  const inTests = tree.paths.filter(
    (path) =>
      path.endsWith(`/${name}`) && /^(src\/)?[\w-]*tests?(\/[^/]+){1,2}$|^src\/[^/]+$/.test(path),
  );
  const texts = await Promise.all([name, ...inTests.slice(0, 20)].map((path) => tree.read(path)));
  return texts.join("\n").replace(/^\s*#.*/gm, "");
}

/** Of the options that are off: those for the tests, and those that CI has on in all its runs. */
function switchedOn(names: string[], job: CiJob | undefined): string[] {
  const given = [...(job?.text ?? "").matchAll(/-D\s?([\w-]+)(?::BOOL)?=["']?([^\s"']*)/g)];
  return [...new Set(names)].filter((name) => {
    const values = given.flatMap(([, one, value = ""]) => (one === name ? value : []));
    const isWanted = BUILDS_TESTS.test(name) || (values.length > 0 && values.every(isOn));
    return isWanted && !SPECIAL.test(name);
  });
}

function isOn(value: string): boolean {
  return /^(on|true|yes|1|enabled)$/i.test(value);
}

/** On macOS a file called BUILD is in the way too. */
function buildFolder(tree: Tree): string {
  return ["build", "BUILD"].some((name) => exists(tree, name)) ? "_build" : "build";
}
