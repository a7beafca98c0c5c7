import { expect, it } from "vitest";
import { select } from "../../runner-image/integrity/commands/select.ts";
import { matcherOf } from "../../runner-image/verification/patterns.ts";

it("reads `[!…]` as git and the shell do, in a setting and in a command", () => {
  const paths = ["test/_draft.js", "test/sum.js"];
  expect(paths.filter(matcherOf(["test/[!_]*"]))).toEqual(["test/sum.js"]);
  expect(select("test/[!_]*", ".", paths)).toEqual(["test/sum.js"]);
});
