import { expect, test } from "vitest";
import { parseLog } from "../../functions/api/dashboard/log/parse.ts";
import { outline } from "../../runner-image/engines/outline.ts";
import { showCall, showOutput, showText } from "../../runner-image/engines/shown.ts";
import { CallLog } from "../../runner-image/engines/vendors/call-log.ts";

test("what an engine prints is read back as its steps, whatever a tool's output holds", () => {
  const log = [
    "> app@1.0.0 postinstall",
    showText("I will look first.\n"),
    showCall("shell", { timeout: 30, command: 'echo "hi"' }),
    showOutput("> app test\n>> no call\n[downbeat] no note", true),
    showCall("edit_file", { path: "a.js", old: "a = 1", new: "a = 2\nb = 3", all: null }),
  ].join("\n");
  expect(parseLog(log)).toMatchObject([
    { kind: "output", body: "> app@1.0.0 postinstall" },
    { kind: "text", heading: "I will look first.", body: "" },
    {
      heading: 'shell echo "hi" timeout=30',
      result: { text: "> app test\n >> no call\n [downbeat] no note", isError: true },
    },
    { kind: "call", heading: "edit_file a.js", body: "old: a = 1\nnew: a = 2\nb = 3" },
  ]);
});

test("each of a vendor's overlapping calls is followed by its own result", () => {
  const lines = [];
  const calls = new CallLog((line) => lines.push(line));
  for (const id of ["a", "b", "c", "a"]) calls.begin(id, "Read", { file_path: id });
  expect(lines).toEqual([">> Read a"]);
  for (const id of ["a", "c", "b"]) calls.end(id, `text of ${id}`, false);
  expect(parseLog(lines.join("\n")).map(({ heading, result }) => [heading, result.text])).toEqual(
    ["a", "c", "b"].map((id) => [`Read ${id}`, `text of ${id}`]),
  );
});

test("a result is shown without JSON's quotes and escapes", () => {
  const tasks = [{ label: "a", criteria: ['It says "hi"'], paths: [] }];
  expect(outline({ summary: "One\ntwo", tasks })).toBe(
    'summary: One\ntwo\ntasks:\n  - label: a\n    criteria:\n      - It says "hi"',
  );
});
