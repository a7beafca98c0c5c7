import { expect, it } from "vitest";
import { parse } from "../../runner-image/syntax/parse.ts";
import { fingerprint, tokens } from "../../runner-image/syntax/tokens.ts";

it("gives offsets into the text, whatever its characters", async () => {
  const text = `${"x".repeat(4093)}='😀😀';\r\né;`;
  const { root, errors } = await parse("a.js", text);
  expect(errors).toBe(0);
  expect(tokens(root).at(-2)).toMatchObject({ text: "é", line: 2, start: text.length - 2 });
});

it("sees through layout, comments and quotes", async () => {
  const print = async (text) => fingerprint((await parse("a.ts", text)).root);
  expect(await print("f('a', [1,]) // b")).toBe(await print('f(\n"a",\n[1]);'));
});

it("gives up on a file that is too large, too deep or too slow, and then goes on", async () => {
  expect(await parse("a.js", "a;".repeat(600_000))).toBeUndefined();
  expect(await parse("a.js", `${"a+".repeat(5000)}a`)).toBeUndefined();
  expect(
    await parse("a.js", "`$\u007b/*(<a ".repeat(20_000), performance.now() + 200),
  ).toBeUndefined();
  expect(await parse("a.js", "a;")).toMatchObject({ errors: 0 });
});
