import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { findBreakage } from "../../runner-image/verification/broken-checks.ts";
import { tempDir } from "../support/temp.ts";

const ASKED = "Add lib/slug.js, the module text.words and the command slugger.";

it.each([
  [`node -e 'if (a b) {}'`, "certain"],
  [`node --input-type=module -e "import a from 'b' c"`, "certain"],
  [`python3 -c "print('a' 1)"`, "certain"],
  ["no-such-program --check", "certain"],
  ["! no-such-program --check", "doubtful"],
  ["slugger --version", "doubtful"],
  [`node -e 'require("./lib/slugs")'`, "doubtful"],
  [`node --input-type=module -e 'require("./lib/slug")'`, "doubtful"],
  [`python3 -c "sys.exit(0)"`, "doubtful"],
  ["sh hidden.sh", "doubtful"],
  ["echo 'a b' | tr a z | node", "doubtful"],
  [`node -e 'require("./lib/slug")'`, "sound"],
  [`node --input-type=module -e 'import { slug } from "node:path"'`, "sound"],
  [`node -e 'JSON.parse("")'`, "sound"],
  [`python3 -c "import text.words"`, "sound"],
  ["grep -q slug out", "sound"],
  ["true", "sound"],
])("on the base, `%s` is %s", (command, expected) => {
  const options = { cwd: tempDir(), env: { PATH: process.env.PATH }, encoding: "utf8" };
  const { status, stderr } = spawnSync("sh", ["-c", command], options);
  const breakage = findBreakage({ command, exitCode: status, output: stderr }, ASKED);
  const doubt = breakage?.isCertain ? "certain" : "doubtful";
  expect(breakage ? doubt : "sound").toBe(expected);
});

it("takes nothing to be missing when setup has failed", () => {
  const run = { command: "mocha", exitCode: 127, output: "sh: 1: mocha: not found" };
  expect(findBreakage(run, undefined)).toBeUndefined();
});
