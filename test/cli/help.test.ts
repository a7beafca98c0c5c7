import { describe, expect, it } from "vitest";
import { commandPath, commandsBelow } from "../../cli/command-tree.ts";
import { defineProgram } from "../../cli/program.ts";
import { fakeStreams, runCommand } from "../support/terminal.ts";

/** The whole program, whose commands only note that they were reached. */
function inertProgram(reached = []) {
  const act =
    () =>
    (...args) =>
      void reached.push(commandPath(args.at(-1)));
  return defineProgram(act, fakeStreams());
}

const words = (line) => line.match(/"[^"]*"|\S+/g)?.map((word) => word.replaceAll('"', "")) ?? [];

it("gives every command an example in its help, and each example reaches that command", async () => {
  const paths = commandsBelow(inertProgram()).map(commandPath);
  expect(paths).toEqual(expect.arrayContaining(["watch", "budget", "budget raise"]));
  for (const path of ["", ...paths]) {
    const { code, stdout } = await runCommand([...words(path), "--help"]);
    const examples =
      stdout
        .split(/^Examples?:\n/m)[1]
        ?.trimEnd()
        .split("\n") ?? [];
    expect([code, examples.length > 0], path).toEqual([0, true]);
    for (const example of examples) {
      const reached = [];
      const [program, ...args] = words(example);
      await inertProgram(reached).parseAsync(args, { from: "user" });
      expect([program, ...reached], example).toEqual([
        "downbeat",
        expect.stringMatching(`^${path}`),
      ]);
    }
  }
});

describe("a mistyped command", () => {
  it.each([
    ["wacth", "watch"],
    ["rnu", "run"],
    ["help wacth", "watch"],
    ["wacth --help", "watch"],
    ["budget rase", "budget raise"],
    ["learnings delte", "learnings delete"],
    ["raise", "budget raise"],
    ["kill", "cancel"],
    ["repo rm", "repo remove"],
  ])("%s gets the suggestion %s", async (typed, meant) => {
    const { code, stdout, stderr } = await runCommand(words(typed));
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toContain(`(Did you mean ${meant}?)`);
  });

  it("gets none when nothing is near, and is refused in JSON when that is asked for", async () => {
    const { code, stdout } = await runCommand(["xyzzy", "--json"]);
    expect([code, JSON.parse(stdout)]).toEqual([2, { error: "unknown command 'xyzzy'" }]);
  });
});
