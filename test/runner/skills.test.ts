import { expect, it } from "vitest";
import { parseSkillFile } from "../../runner-image/engines/skill-file.ts";

const parse = (text, encoding) => parseSkillFile(Buffer.from(text, encoding), "folder");

it.each([
  ["description: Use when: asked, as in #12", "Use when: asked, as in #12"],
  ["description: Mends issue #12\nargument-hint: [a] [b]", "Mends issue #12"],
  ['description: "Says \\"hi\\"" # a comment', 'Says "hi"'],
  ["description: >-\n  Folded\n\n  Note: text\nlicense: MIT", "Folded Note: text"],
  ["metadata:\n  description: Not this\ndescription:\n  On the next\n  lines", "On the next lines"],
  ["description: [WIP] 3.10", "[WIP] 3.10"],
])("reads the description in %j", (matter, description) => {
  expect(parse(`---\n${matter}\n---\nBody\n---\n`)).toEqual({ name: "folder", description });
});

it.each(["utf8", "utf16le"])("reads a skill as Windows saves it, in %s", (encoding) => {
  const text = "\uFEFF---\r\nname: a\r\ndescription: Café\r\n---";
  expect(parse(text, encoding)).toEqual({ name: "a", description: "Café" });
});

it.each([
  ["# No front matter", "front matter"],
  ["---\nname: a\ndescription:\n---\ndescription: In the body", "no `description`"],
  ["---\ndescription: Deploys\ndisable-model-invocation: true\n---", "disable-model-invocation"],
])("leaves out %j", (text, problem) => {
  expect(parse(text).problem).toContain(problem);
});
