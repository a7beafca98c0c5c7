import { expect, it } from "vitest";
import { byFile } from "../../runner-image/beats/declarations.ts";

it("names a declared file as git does, from its full path or its folder", () => {
  const declared = [
    { path: "/box/checkout/test/a.js", reason: "own" },
    { path: "./test/", reason: "all" },
  ];
  const found = byFile(declared, "/box/checkout", ["test/a.js", "test/b.js", "tests/c.js"]);
  expect(Object.fromEntries(found.map(({ path, reason }) => [path, reason]))).toEqual({
    "test/a.js": "own",
    "test/b.js": "all",
    test: "all",
  });
});
