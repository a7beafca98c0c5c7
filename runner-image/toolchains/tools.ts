/** Where a tool comes from when the machine lacks it. They are tried in order. */
export type Source = "npm" | "pip" | "mise" | "conda";

export interface Tool {
  /** The first is the one that is asked for its version. */
  programs: [string, ...string[]];
  /** More commands that show that the tool is needed. */
  usedBy?: string[];
  /** The arguments that make it print its version. By default, `--version`. */
  ask?: string[];
  /** The tool that it runs on. */
  runsOn?: string;
  sources: Source[];
  /** Its name on conda-forge, where that differs. */
  conda?: string;
  /** The version to install where the repository names none. By default, the latest. */
  usual?: string;
  /** Where other version managers keep its programs, with `*` for each version. */
  homes?: string[];
  /** The hosts from which mise takes it. */
  hosts?: string[];
}

/** mise's lists of versions. Without them it asks GitHub, whose limit all runners would share. */
const VERSIONS = "mise-versions.jdx.dev";
/** With Sigstore's, by which mise checks a release's attestation. */
const GITHUB_RELEASES = [
  VERSIONS,
  ...["github.com", "api.github.com", "release-assets.githubusercontent.com"],
  "tuf-repo-cdn.sigstore.dev",
];

const fromNpm = (...programs: Tool["programs"]): Tool => ({
  programs,
  runsOn: "node",
  sources: ["npm"],
});
const fromPip = (...programs: Tool["programs"]): Tool => ({
  programs,
  runsOn: "python",
  sources: ["pip"],
});
/** A program of its own, which its makers also publish for pip. */
const native = (...programs: Tool["programs"]): Tool => ({ programs, sources: ["pip", "mise"] });

/** By mise's names. A tool comes after the one that it runs on. */
export const TOOLS: Record<string, Tool> = {
  node: {
    programs: ["node", "npm", "npx", "corepack"],
    ask: ["-p", "process.version + (process.release.lts ? ' lts/' + process.release.lts : '')"],
    sources: ["mise", "conda"],
    conda: "nodejs",
    homes: [
      "$NVM_DIR/versions/node/*/bin",
      "$VOLTA_HOME/tools/image/node/*/bin",
      "$ASDF_DATA_DIR/installs/nodejs/*/bin",
    ],
    hosts: ["nodejs.org"],
  },
  python: {
    programs: ["python3", "python", "pip", "pip3"],
    usedBy: ["pytest", "uv"],
    sources: ["mise", "conda"],
    usual: "3.13",
    homes: ["$PYENV_ROOT/versions/*/bin", "$UV_PYTHON_INSTALL_DIR/*/bin"],
    hosts: ["downloads.python.org", ...GITHUB_RELEASES],
  },
  go: {
    programs: ["go", "gofmt"],
    ask: ["version"],
    sources: ["mise", "conda"],
    homes: ["$ASDF_DATA_DIR/installs/golang/*/go/bin", "/usr/lib/go-*/bin"],
    hosts: [VERSIONS, "dl.google.com"],
  },
  rust: {
    programs: ["rustc", "cargo", "rustdoc"],
    sources: ["mise", "conda"],
    usual: "stable",
    homes: ["$RUSTUP_HOME/toolchains/*/bin"],
    hosts: [VERSIONS, "sh.rustup.rs", "static.rust-lang.org"],
  },
  java: {
    programs: ["java", "javac", "jar"],
    usedBy: ["mvnw", "gradlew"],
    ask: ["-XshowSettings:properties", "-version"],
    sources: ["mise", "conda"],
    conda: "openjdk",
    usual: "21",
    homes: [
      "$SDKMAN_DIR/candidates/java/*/bin",
      "/usr/lib/jvm/*/bin",
      "/Library/Java/JavaVirtualMachines/*/Contents/Home/bin",
    ],
    hosts: ["mise-java.jdx.dev", ...GITHUB_RELEASES],
  },
  ruby: {
    programs: ["ruby", "bundle", "gem", "rake"],
    sources: ["mise", "conda"],
    homes: ["$RBENV_ROOT/versions/*/bin"],
    hosts: ["cache.ruby-lang.org", ...GITHUB_RELEASES],
  },
  npm: fromNpm("npm", "npx"),
  pnpm: { ...fromNpm("pnpm", "pnpx"), usual: "10" },
  yarn: { ...fromNpm("yarn", "yarnpkg"), usual: "1" },
  bun: { programs: ["bun", "bunx"], sources: ["npm"] },
  deno: { programs: ["deno"], sources: ["npm"] },
  lefthook: { programs: ["lefthook"], sources: ["npm"] },
  mise: { programs: ["mise"], sources: ["npm"] },
  uv: native("uv", "uvx"),
  cmake: native("cmake", "ctest", "cpack"),
  ninja: { ...native("ninja"), usedBy: ["meson"] },
  ...Object.fromEntries(
    ["poetry", "pdm", "hatch", "pipenv", "tox", "nox", "meson", "pre-commit"].map((name) => [
      name,
      fromPip(name),
    ]),
  ),
  maven: {
    programs: ["mvn"],
    runsOn: "java",
    sources: ["mise", "conda"],
    usual: "3",
    homes: ["$SDKMAN_DIR/candidates/maven/*/bin"],
    hosts: ["archive.apache.org", ...GITHUB_RELEASES],
  },
  gradle: {
    programs: ["gradle"],
    runsOn: "java",
    sources: ["mise", "conda"],
    homes: ["$SDKMAN_DIR/candidates/gradle/*/bin"],
    hosts: GITHUB_RELEASES,
  },
};

/** Any other tool is left to mise, and is taken to have a program of its own name. */
export function toolOf(name: string): Tool {
  const program = name.replace(/^.*[:/]/, "");
  const other: Tool = { programs: [program], sources: ["mise"], hosts: GITHUB_RELEASES };
  return (Object.hasOwn(TOOLS, name) && TOOLS[name]) || other;
}
