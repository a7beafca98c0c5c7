import { expect, it } from "vitest";
import { hookEdits } from "../../runner-image/beats/hooks.ts";
import { detectHooks } from "../../shared/detection/hooks.ts";

const manifest = (fields) => JSON.stringify(fields);
const COMMITLINT = {
  "package.json": manifest({ commitlint: {}, devDependencies: { "@commitlint/cli": "19" } }),
};

it.each([
  [
    { ".husky/pre-commit": "npx lint-staged", ...COMMITLINT },
    ["sh -e .husky/pre-commit", 'commitlint --edit "$1"'],
  ],
  [{ ".husky/commit-msg": "commitlint", ...COMMITLINT }, ['sh -e .husky/commit-msg "$1"']],
  [{ "my web/.husky/pre-commit": "" }, ["sh -e 'my web/.husky/pre-commit'"]],
  [{ "examples/.husky/pre-commit": "", ".husky/pre-push": "", ".commitlintrc": "" }, []],
  [{ "lefthook.yml": "pre-push: {}\r\ncommit-msg: {}" }, ['lefthook run commit-msg "$1"']],
  [{ ".pre-commit-config.yaml": "repos: []" }, ["pre-commit run"]],
  [
    { ".pre-commit-config.yaml": "repos: [{ hooks: [{ stages: [commit-msg] }] }]" },
    ["pre-commit run", 'pre-commit run --hook-stage commit-msg --commit-msg-filename "$1"'],
  ],
  [{ "package.json": manifest({ "simple-git-hooks": { "pre-commit": "a && b" } }) }, ["a && b"]],
  [{ ".githooks/commit-msg": "" }, ['.githooks/commit-msg "$1"']],
])("finds the hooks of %j", async (files, commands) => {
  const tree = { paths: Object.keys(files), read: async (path) => files[path] ?? "" };
  expect((await detectHooks(tree)).map(({ command }) => command)).toEqual(commands);
});

it("flags each edit to what a hook accepts, and no other edit to a manifest", () => {
  const before = manifest({ version: "1", "lint-staged": { "*": "eslint" } });
  const edits = [
    { path: "package.json", before, after: manifest({ version: "1", "lint-staged": {} }) },
    { path: "old-hook", from: ".husky/pre-commit", before: "a", after: "a" },
    { path: "lefthook-local.yml", after: "a" },
    { path: "src/.lintstagedrc.json", after: "{}" },
    { path: ".pre-commit-config.yaml", before: "a" },
  ];
  const others = [
    { path: "web/package.json", before, after: before.replace('"1"', '"2"') },
    { path: "src/hooks/use-thing.js", after: "a" },
  ];
  const flagged = hookEdits([...edits, ...others]);
  expect(flagged.map(({ path }) => path)).toEqual(edits.map(({ path }) => path));
});
