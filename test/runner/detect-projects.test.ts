import { describe, expect, it } from "vitest";
import { detectProjects } from "../../shared/detection/commands.ts";

const detect = (files) =>
  detectProjects({ paths: Object.keys(files), read: async (path) => files[path] ?? "" });
const commandsOf = async (files) => (await detect(files)).commands;
const manifest = (scripts, more) => JSON.stringify({ scripts, devDependencies: {}, ...more });
const steps = (...runs) => ({
  "runs-on": "ubuntu-latest",
  steps: runs.map((run) => (run.run ? run : { run })),
});
// JSON is YAML.
const workflow = (jobs, on = "pull_request") => ({
  ".github/workflows/ci.yml": JSON.stringify({ on, jobs }),
});
const ci = (...runs) => workflow({ test: steps(...runs) });
const expression = (text) => `\${{ ${text} }}`;
const pip = (what) => `python3 -m venv .venv && .venv/bin/pip install ${what}`;
const PYTEST = ".venv/bin/python -m pytest";

describe("what CI runs", () => {
  const scripts = {
    test: "mocha",
    "test:ci": "c8 mocha",
    build: "tsc",
    "format:check": "node f.js",
  };
  const node = { "package.json": manifest(scripts) };

  it("is preferred, with its build, its install's options, its variables and its checks", async () => {
    const tests = {
      run: "npm run test:ci",
      env: { TZ: "Asia/Tokyo", TOKEN: "x", NODE_ENV: expression("x") },
    };
    const job = ci(
      "npm i --legacy-peer-deps\nnpm run build",
      tests,
      "npm run format:check",
      "npm publish",
    );
    expect(await commandsOf({ ...node, ...job })).toEqual({
      setup: "npm install --legacy-peer-deps",
      test: "npm run build && TZ=Asia/Tokyo npm run test:ci",
      checks: ["npm run format:check"],
    });
  });

  it("has every run of tests in the job, and names those of other jobs", async () => {
    const python = { "tests/unit/test_a.py": "", "tests/api/test_b.py": "", "conftest.py": "" };
    const parts = steps(
      "pytest tests/unit",
      "pip install respx",
      "pytest -m slow",
      "pytest -m slow",
    );
    const found = await detect({
      ...python,
      ...workflow({ test: parts, api: steps("pytest tests/api") }),
    });
    expect(found.commands).toEqual({
      setup: pip("respx pytest"),
      test: `${PYTEST} tests/unit && ${PYTEST} -m slow`,
    });
    expect(found.notes).toEqual([expect.stringContaining("`python -m pytest tests/api`")]);

    const names = ["build", "test:unit", "test:api", "test:db", "test:e2e"];
    const suites = {
      "package.json": manifest(Object.fromEntries(names.map((name) => [name, "x"]))),
    };
    const test = steps("nr build", "nr test:unit", "nr test:api", "nr test:e2e");
    expect(
      await detect({ ...suites, ...workflow({ test, db: steps("npm run test:db") }) }),
    ).toMatchObject({
      commands: { test: "npm run build && npm run test:unit && npm run test:api" },
      notes: [expect.stringContaining("`npm run test:db`")],
    });

    const twice = ci("go test -short ./...", "go test ./...");
    expect((await commandsOf({ "go.mod": "", ...twice })).test).toBe("go test ./...");
  });

  const job = steps("npm run test:ci");
  it.each([
    ["a job that deploys", workflow({ test: { ...job, environment: "production" } })],
    ["a job that is named for a release", workflow({ release: job })],
    ["a workflow for tags", workflow({ test: job }, { push: { tags: ["v*"] } })],
    ["a schedule", workflow({ test: job }, ["schedule"])],
    [
      "Windows",
      workflow({
        test: {
          ...job,
          "runs-on": expression("matrix.os"),
          strategy: { matrix: { os: ["windows-latest"] } },
        },
      }),
    ],
    ["a step with a condition", ci({ run: "npm run test:ci", if: "matrix.node == 18" })],
    ["a branch of a script", ci("if [ $X ]; then\n  npm run test:ci\nfi")],
    ["a comment", ci("# npm run test:ci")],
    ["another folder", ci("cd tests/app && npm run test:ci")],
    ["a broken file", { ".github/workflows/ci.yml": "on: [" }],
    ["a file that is nested too deeply", { ".github/workflows/ci.yml": "[".repeat(50_000) }],
    ["GitLab's manual job", { ".gitlab-ci.yml": "a:\n  when: manual\n  script: npm run test:ci" }],
    [
      "GitLab's deploy stage",
      { ".gitlab-ci.yml": "a:\n  stage: deploy\n  script: npm run test:ci" },
    ],
  ])("is not taken from %s", async (_, files) => {
    expect((await commandsOf({ ...node, ...files })).test).toBe("npm test");
  });

  it.each(["npm publish", "docker compose up", "npm run ship"])(
    "is not taken if it leads to `%s`",
    async (more) => {
      const own = manifest({ ...scripts, "test:ci": `mocha && ${more}`, ship: "git push" });
      expect((await commandsOf({ "package.json": own, ...ci("npm run test:ci") })).test).toBe(
        "npm test",
      );
    },
  );

  it("gives way to a `test` script that it is only a part of", async () => {
    const own = manifest({ test: "run-s test:*", "test:unit": "jest", "test:types": "tsc" });
    expect((await commandsOf({ "package.json": own, ...ci("npm run test:unit") })).test).toBe(
      "npm test",
    );
  });

  it("is read from GitLab's includes, templates and references, as Windows saves them", async () => {
    const { commands, notes } = await detect({
      ...node,
      ".gitlab-ci.yml":
        "\uFEFFinclude:\r\n  - local: /ci/jobs.yml\r\nunit:\r\n  extends: .node\r\n  services: [postgres]\r\n",
      "ci/jobs.yml":
        ".a:\n  script: [npm run build]\n.node:\n  script:\n    - !reference [.a, script]\n    - npm run test:ci\n",
    });
    expect(commands.test).toBe("npm run build && npm run test:ci");
    expect(notes).toEqual([expect.stringContaining("CI starts postgres")]);
  });

  it.each([
    [
      "Go's options, through make and a script",
      {
        "go.mod": "",
        Makefile: "ci: unit\nunit:\n\t@./t.sh\n",
        "t.sh": "./t.sh\ngo test -v -race -tags fast -coverprofile=$F ./...",
        ...ci("make ci"),
      },
      'go test -race="$(go env CGO_ENABLED)" -tags fast ./...',
    ],
    [
      "no tests of Go that need servers",
      { "go.mod": "", ...ci("go test -tags integration ./...") },
      "go test ./...",
    ],
    [
      "Cargo's features",
      { "Cargo.toml": "", ...ci("cargo test", "cargo test --all-features") },
      "cargo test --all-features",
    ],
    [
      "no features of a nightly job",
      {
        "Cargo.toml": "",
        ...ci({ run: "true", uses: "toolchain@nightly" }, "cargo test --all-features"),
      },
      "cargo test",
    ],
    [
      "the phase that Maven's modules need",
      { "pom.xml": "<module>a</module>", ...ci("mvn -B install") },
      "mvn -B package",
    ],
    [
      "no phase that publishes",
      { "pom.xml": "<module>a</module>", ...ci("mvn deploy") },
      "mvn -B test",
    ],
    [
      "Gradle over Maven",
      { "pom.xml": "", "build.gradle": "", ...ci("gradle build") },
      "gradle --no-daemon test",
    ],
    [
      "pytest's choice of tests",
      { "tests/test_a.py": "", ...ci('coverage run -m pytest -m "not slow" --cov tests -v') },
      `${PYTEST} -m 'not slow'`,
    ],
    [
      "each language that it tests",
      { ...node, "go.mod": "", ...ci("npm test", "go test ./...") },
      "npm test && go test ./...",
    ],
    [
      "a runner that has no script",
      { "package.json": manifest({}), ...ci("npx jest --ci") },
      "npx --no -- jest",
    ],
  ])("gives %s", async (_, files, test) => {
    expect((await commandsOf(files)).test).toBe(test);
  });
});

it.each([
  [{ test: "node --test --watch" }, "npm exec -c 'node --test'"],
  [
    { pretest: "tsc", test: "jest --watchAll --coverage" },
    "npm run pretest && npm exec -c 'jest --coverage'",
  ],
  [{ test: "mocha -w spec" }, "npm exec -c 'mocha spec'"],
  [{ test: "vitest watch" }, "npm exec -c 'vitest run'"],
  [{ test: "ng test" }, "npm exec -c 'ng test --watch=false'"],
  [{ test: "jest --watch", "test:ci": "jest" }, "npm run test:ci"],
  [{ test: "nodemon -x mocha" }, undefined],
  [{ test: "npm run dev", dev: "jest --watch" }, undefined],
])("does not wait for a script that watches: %j", async (scripts, test) => {
  const { commands, notes } = await detect({ "package.json": manifest(scripts) });
  expect([commands.test, notes]).toEqual([test, [expect.stringContaining("watches")]]);
});

it.each(["jest --watchAll=false", "jest --watch false", "jest -w 2", "jest --watchman", "vitest"])(
  "takes `%s` as it is",
  async (test) => {
    expect(await detect({ "package.json": manifest({ test }) })).toMatchObject({
      commands: { test: "npm test" },
      notes: [],
    });
  },
);

it("leaves out the upload at the end of a script", async () => {
  const files = { "package.json": manifest({ test: "nyc mocha && cat lcov.info | coveralls" }) };
  expect((await commandsOf(files)).test).toBe("npm exec -c 'nyc mocha'");
});

const members = {
  "packages/a/package.json": manifest({ test: "jest" }, { name: "a" }),
  "packages/b/package.json": manifest({}, { name: "b" }),
};
const npmRoot = { "package.json": manifest({}, { workspaces: ["packages/*"] }), ...members };
const pnpmRoot = (scripts) => ({
  "package.json": manifest(scripts),
  "pnpm-workspace.yaml": "packages: [packages/*]",
  ...members,
});

it.each([
  ["npm's", npmRoot, "npm test --workspaces --if-present"],
  ["Yarn's", { ...npmRoot, "yarn.lock": "" }, "yarn workspace a run test"],
  ["Bun's", { ...npmRoot, "bun.lock": "" }, "bun run '--filter=*' test"],
  ["pnpm's, after its build", pnpmRoot({ build: "tsc -b" }), "pnpm run build && pnpm -r run test"],
  [
    "one whose member watches",
    {
      ...pnpmRoot({ test: "pnpm -r test" }),
      "packages/b/package.json": manifest({ test: "jest --watch" }),
    },
    "pnpm -r '--filter=!./packages/b' run test && pnpm --filter=./packages/b exec sh -c jest",
  ],
  [
    "Go's",
    { "go.work": "use (\n ./a // one\n ./gone\n)\nuse ./b\n", "a/go.mod": "", "b/go.mod": "" },
    "go test ./a/... ./b/...",
  ],
  [
    "Go's modules that build on the root",
    {
      "go.mod": "",
      "x/go.mod": "replace m => ../\n",
      "x/x_test.go": "",
      "y/go.mod": "",
      "y/y_test.go": "",
    },
    "go test ./... && go -C x test ./...",
  ],
  [
    "Cargo's default members",
    { "Cargo.toml": '[workspace]\ndefault-members = ["a"]' },
    "cargo test",
  ],
])("tests a workspace: %s", async (_, files, test) => {
  expect((await commandsOf(files)).test).toBe(test);
});

describe("projects in subfolders", () => {
  const web = { "my web/package.json": manifest({ test: "jest" }) };

  it("are all tested, each in its folder, but for examples", async () => {
    expect(
      await commandsOf({ ...web, "services/api/go.mod": "", "examples/x/go.mod": "" }),
    ).toEqual({
      setup: "cd 'my web' && npm install && cd ../services/api && go mod download",
      test: "cd 'my web' && npm test && cd ../services/api && go test ./...",
      checks: ["cd services/api && go vet ./..."],
    });
  });

  it("count beside the root's only if CI tests them", async () => {
    const files = { ...web, "go.mod": "" };
    expect((await commandsOf(files)).test).toBe("go test ./...");
    const job = ci({ run: "npm test", "working-directory": "./my web/" });
    expect((await commandsOf({ ...files, ...job })).test).toBe(
      "go test ./... && cd 'my web' && npm test",
    );
  });
});

const CMAKE =
  'option(X_BUILD_TESTS "Tests" OFF)\noption(UTILS "More" OFF)\noption(SHARED "" OFF)\noption(TEST_VALGRIND "" OFF)\nenable_testing()\n';
const CTEST = "cmake --build build --parallel 4 && ctest --test-dir build --output-on-failure";
const pyproject = (text, more) => ({
  "pyproject.toml": `[project]\n${text}`,
  "tests/test_a.py": "",
  ...more,
});

it.each([
  [
    "CMake over a Makefile, with the options that CI always sets",
    {
      "CMakeLists.txt": CMAKE,
      Makefile: "test:\n",
      ...ci("cmake -DUTILS=ON -DSHARED=ON -DTEST_VALGRIND=ON .\ncmake -DSHARED=OFF .\nctest"),
    },
    "cmake -S . -B build -DX_BUILD_TESTS=ON -DUTILS=ON",
    CTEST,
  ],
  [
    "a Makefile over CMake with no tests",
    { "CMakeLists.txt": "# enable_testing()", Makefile: "test:\n" },
    undefined,
    "make test",
  ],
  [
    "Meson",
    {
      "meson.build": "",
      "tests/meson.build": "test('a', a)",
      "meson.options": "option('tests', type : 'boolean', value : false)",
      "build/x": "",
    },
    "meson setup _build -Dtests=true",
    "meson test -C _build --print-errorlogs",
  ],
  [
    "Autotools",
    { "configure.ac": "", "Makefile.am": "TESTS = a" },
    "autoreconf --install && ./configure",
    "make check VERBOSE=1",
  ],
  [
    "tox's default environment",
    pyproject("", {
      "r.txt": "",
      "tox.ini":
        "[testenv]\nextras = cli\nsetenv =\n  PYTHONPATH = {toxinidir}/src\ndeps =\n  -r{toxinidir}/r.txt\n  # why\n  trio>=1\n  lint: ruff\ncommands =\n  lint: ruff check\n  {envpython} -m pytest \\\n    --cov x --doctest-modules {posargs:tests}\n",
    }),
    pip("-r r.txt -e '.[cli]' 'trio>=1' pytest"),
    `PYTHONPATH=src ${PYTEST} --doctest-modules tests`,
  ],
  [
    "tox in TOML",
    pyproject(
      '[tool.tox.env_run_base]\ndeps = ["six"]\ncommands = [["python", "-m", "unittest", { replace = "posargs", default = ["discover"] }]]',
    ),
    pip("-e . six"),
    ".venv/bin/python -m unittest discover",
  ],
  [
    "nox's session",
    pyproject("", {
      "noxfile.py":
        'def lint(s):\n    s.install("ruff")\n\n@nox.session\ndef tests(\n    s,\n):\n    s.install("-e.[io]", "pytest", env={"A": "b"})\n    s.run("pytest", "tests", *s.posargs)\n',
    }),
    pip("-e '.[io]' pytest"),
    `${PYTEST} tests`,
  ],
  [
    "a dependency group",
    pyproject(
      '[dependency-groups]\ndev = ["sphinx"]\ntest = [{ include-group = "a" }]\na = ["pytest", { include-group = "test" }]',
    ),
    pip("'pip>=25.1' && .venv/bin/pip install -e . --group test"),
    PYTEST,
  ],
  [
    "uv's workspace and groups",
    pyproject('[dependency-groups]\ntests = ["pytest"]\n[tool.uv.workspace]', { "uv.lock": "" }),
    "uv sync --locked --all-packages --all-extras --group tests",
    "uv run python -m pytest",
  ],
  [
    "Poetry's optional group",
    pyproject("[tool.poetry.group.test]\noptional = true", { "poetry.lock": "" }),
    "poetry install --with test",
    "poetry run python -m pytest",
  ],
  [
    "a package whose tests may call its programs",
    pyproject('scripts = { a = "a:main" }'),
    pip("-e . pytest"),
    `PATH="$PWD/.venv/bin:$PATH" ${PYTEST}`,
  ],
  [
    "Django",
    { "manage.py": "", "requirements.txt": "", "a/tests.py": "" },
    pip("-r requirements.txt"),
    ".venv/bin/python manage.py test",
  ],
])("detects %s", async (_, files, setup, test) => {
  expect(await commandsOf(files)).toMatchObject({ setup, test });
});

it.each([
  [
    { Pipfile: '[dev-packages]\nPytest = "*"', "Pipfile.lock": "{}" },
    "PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev",
  ],
  [{ "pyproject.toml": '[tool.poetry.group.dev.dependencies]\npytest = "*"' }, "poetry install"],
])("installs what pip cannot read with its own tool (%#)", async (files, setup) => {
  expect((await commandsOf({ ...files, "tests/test_a.py": "" })).setup).toBe(setup);
});
