import { expect, it } from "vitest";
import { detectCommands } from "../../shared/detection/commands.ts";

const manifest = (more = {}) =>
  JSON.stringify({ scripts: { test: "vitest" }, devDependencies: {}, ...more });
const node = { "package.json": manifest() };
const pip = (what) => `python3 -m venv .venv && .venv/bin/pip install ${what}`;
const PYTEST = ".venv/bin/python -m pytest";

it.each([
  ["npm", { ...node, "package-lock.json": "" }, "npm ci", "npm test"],
  ["npm without a lockfile", node, "npm install", "npm test"],
  [
    "npm with nothing to install",
    { "package.json": manifest({ devDependencies: undefined }) },
    undefined,
    "npm test",
  ],
  ["npm, saved with a BOM", { "package.json": `\uFEFF${manifest()}` }, "npm install", "npm test"],
  [
    "npm's placeholder script",
    {
      "package.json": manifest({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }),
    },
    "npm install",
    undefined,
  ],
  ...['echo "No tests; yet" && exit 0', "true"].map((test) => [
    `the script \`${test}\``,
    { "package.json": manifest({ scripts: { test } }) },
    "npm install",
    undefined,
  ]),
  [
    "a script that prints, and then tests",
    { "package.json": manifest({ scripts: { test: "echo Testing && mocha" } }) },
    "npm install",
    "npm test",
  ],
  ["pnpm", { ...node, "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile", "pnpm test"],
  [
    "a declared manager, over a stale lockfile",
    { "package.json": manifest({ packageManager: "pnpm@9.0.0" }), "package-lock.json": "" },
    "pnpm install",
    "pnpm test",
  ],
  ["yarn 1", { ...node, "yarn.lock": "" }, "yarn install --frozen-lockfile", "yarn test"],
  ["yarn 4", { ...node, "yarn.lock": "__metadata:\n" }, "yarn install --immutable", "yarn test"],
  ["bun", { ...node, "bun.lock": "" }, "bun install --frozen-lockfile", "bun run test"],
  [
    "uv",
    { "uv.lock": "", "tests/test_a.py": "" },
    "uv sync --locked --all-extras",
    "uv run --with pytest python -m pytest",
  ],
  [
    "poetry",
    { "poetry.lock": "", "tests/test_a.py": "" },
    "poetry install",
    "poetry run python -m pytest",
  ],
  [
    "requirements files",
    { "requirements.txt": "", "requirements-dev.txt": "", "app/a_test.py": "" },
    pip("-r requirements.txt -r requirements-dev.txt pytest"),
    PYTEST,
  ],
  [
    "a Python package with extras",
    {
      "pyproject.toml": "[project]\n[project.optional-dependencies]\ntest = []\n",
      "tests/test_a.py": "",
    },
    pip("-e '.[test]' pytest"),
    PYTEST,
  ],
  ["bare Python tests", { "test_a.py": "" }, pip("pytest"), PYTEST],
  ["Python without tests", { "setup.py": "" }, pip("-e . pytest"), undefined],
  ["Go", { "go.mod": "", "tools/x/test_gen.py": "" }, "go mod download", "go test ./..."],
  ["Cargo", { "Cargo.toml": "[package]" }, "cargo fetch", "cargo test"],
  [
    "a Cargo workspace",
    { "Cargo.toml": "[workspace]\r\n" },
    "cargo fetch",
    "cargo test --workspace",
  ],
  ["Maven", { "pom.xml": "" }, "mvn -B -DskipTests test", "mvn -B test"],
  ["Maven's wrapper", { "pom.xml": "", mvnw: "" }, "./mvnw -B -DskipTests test", "./mvnw -B test"],
  [
    "Gradle",
    { "build.gradle.kts": "", gradlew: "" },
    "./gradlew --no-daemon testClasses",
    "./gradlew --no-daemon test",
  ],
  ["Make", { Makefile: "all: a\n.PHONY: test\nlint test: all\n\t./run\n" }, undefined, "make test"],
  ["Make's check", { Makefile: "test := 1\ncheck:\r\n" }, undefined, "make check"],
  [
    "Make's tests over npm's setup",
    { "package.json": manifest({ scripts: {} }), Makefile: "test:\n" },
    "npm install",
    "make test",
  ],
  [
    "Go beside a manifest for tools",
    { "package.json": manifest({ scripts: {} }), "go.mod": "" },
    "go mod download",
    "go test ./...",
  ],
  ["a broken manifest", { "package.json": "{" }, undefined, undefined],
  ["nothing", { "README.md": "" }, undefined, undefined],
])("detects %s", async (_, files, setup, test) => {
  const tree = { paths: Object.keys(files), read: async (path) => files[path] ?? "" };
  expect(await detectCommands(tree)).toMatchObject({ setup, test });
});

const scripted = (scripts) => ({
  "package.json": manifest({
    scripts: { test: "vitest", ...scripts },
    devDependencies: { eslint: "9", typescript: "5", "npm-run-all": "4" },
  }),
});
const pyproject = (text, more) => ({ "pyproject.toml": text, "tests/test_a.py": "", ...more });
const TOOLS = "[tool.ruff.lint]\n[tool.mypy]\nstrict = true\n";

it.each([
  [
    "scripts",
    scripted({ lint: "eslint .", typecheck: "tsc" }),
    ["npm run lint", "npm run typecheck"],
  ],
  ["scripts that fix or watch", scripted({ lint: "eslint --fix .", types: "tsc -w" })],
  ["one that fixes through another", scripted({ lint: "run-s lint:*", "lint:js": "eslint --fix" })],
  ["a script whose tool is not installed", scripted({ lint: "standard" })],
  [
    "scripts that the tests run",
    scripted({ lint: "eslint .", tsc: "tsc", pretest: "npm run lint", test: "tsc && vitest" }),
  ],
  [
    "a script that another runs",
    scripted({ lint: "eslint . && npm run tsc", tsc: "tsc" }),
    ["npm run lint"],
  ],
  ["Python tools that are only configured", pyproject(`[project]\n${TOOLS}`)],
  ["Python tools that are only installed", pyproject("", { "requirements.txt": "ruff\nmypy\n" })],
  [
    "Python tools in requirements",
    pyproject(TOOLS, { "requirements-dev.txt": "ruff==1\r\nmypy-extensions\r\n# mypy\r\n" }),
    [".venv/bin/ruff check --no-fix"],
  ],
  [
    "Python tools in an extra that is installed",
    pyproject(
      `[project]\n[project.optional-dependencies]\ndev = [\n "mypy>=1",\n]\nlint = ["ruff"]\n${TOOLS}`,
    ),
    [".venv/bin/mypy ."],
  ],
  [
    "uv's groups",
    pyproject(
      `[dependency-groups]\ndev = [{ include-group = "a" }]\na = ["mypy"]\nb = ["ruff"]\n${TOOLS}files = "src"\n`,
      { "uv.lock": "" },
    ),
    ["uv run mypy"],
  ],
  [
    "Poetry's groups",
    pyproject(`[tool.poetry.group.dev.dependencies]\nruff = "1"\n${TOOLS}`, { "poetry.lock": "" }),
    ["poetry run ruff check --no-fix"],
  ],
  ["Go", { "go.mod": "", ...scripted({ lint: "eslint .", test: "" }) }, ["go vet ./..."]],
  ["Make", { Makefile: "test:\nlint:\n\t./lint.sh\n" }, ["make lint"]],
  ["Make, whose tests lint", { Makefile: "test: lint\nlint:\n\t./lint.sh\n" }],
  ["Make, with a tool that is not installed", { Makefile: "test:\nlint:\n\tshellcheck *.sh\n" }],
])("detects the checks of %s", async (...[, files, checks]) => {
  const tree = { paths: Object.keys(files), read: async (path) => files[path] ?? "" };
  expect((await detectCommands(tree)).checks).toEqual(checks);
});
