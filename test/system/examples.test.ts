import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { Project } from "../support/project.ts";

const folder = fileURLToPath(new URL("../../docs/examples/", import.meta.url));
const examples = readdirSync(folder).filter((name) => /(?<!scratch)\.mjs$/.test(name));

it.each(examples)("%s prints what its comments say", async (name) => {
  const source = readFileSync(folder + name, "utf8");
  const promised = [...source.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, text]) => text);
  const { env, scratch: cwd } = new Project();

  const { stdout } = await promisify(execFile)(process.execPath, [folder + name], {
    cwd,
    env,
    timeout: 100_000,
  });

  expect(promised).not.toEqual([]);
  expect(stdout.trim().split("\n")).toEqual(promised);
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});
