import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { Output } from "../../cli/output.ts";
import { inertJson, plain, withControlsSpelled } from "../../shared/protocol/escapes.ts";
import { tempDir } from "../support/temp.ts";
import { deploy, fakeStreams, runCommand } from "../support/terminal.ts";
import { planned, testOrg } from "../support/test-org.ts";

const CONTROL = /[^\P{Cc}\n\t]|[\p{Bidi_Control}\u2028\u2029]/u;
/** A title, the clipboard, a link, a cleared screen, hidden and red text, C1, bidi, and overwrites. */
const HOSTILE =
  "be\x1b]0;title\x07\x1b]52;c;aGk=\x1b\\\x1b]8;;http://example.invalid\x07\x1b[2J\x1b[8m\x1b[31m" +
  "\x9b1A\u202e\r\b\x1bcfore";

describe("cleaning", () => {
  const pieces = [..."\x1b\x07\x9b\x9c\x9d[]\\P0;m\r\n\u202e\u2028\0\x7fa界"];
  const texts = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 30 });

  it("drops whole sequences, and keeps the text around them", () => {
    expect(plain(HOSTILE)).toBe("before");
    expect(plain("a\tb\r\n👩‍💻 界\n")).toBe("a\tb\n👩‍💻 界\n");
    expect(plain("\x1b]never closed\nnext line")).toContain("next line");
  });

  it("leaves no control in any text, and JSON still parses to the same", () => {
    const property = fc.property(texts, (text) => {
      expect(plain(text)).not.toMatch(CONTROL);
      expect(withControlsSpelled(text).replaceAll("\r\n", "\n")).not.toMatch(CONTROL);
      expect(inertJson({ [text]: text })).not.toMatch(CONTROL);
      expect(JSON.parse(inertJson({ [text]: text }))).toEqual({ [text]: text });
    });
    fc.assert(property, { numRuns: 300 });
  });
});

it("lets not even a colour through a view that forgets to clean its text", () => {
  const streams = fakeStreams({ isTTY: true });
  const output = new Output(false, {}, streams);
  output.result({}, (colors) => colors.bold(HOSTILE));
  output.progress((colors) => colors.bold("\x1b[32mpassed"));
  output.progress(HOSTILE);
  output.result({}, (colors) => colors.bold("ours"));
  expect(streams.stdout.text).toBe("before\npassed\nbefore\n\x1b[1mours\x1b[22m\n");
});

describe("a patch", () => {
  const PATCH = "+a\x1b]0;hidden()\x07\r\n";
  const SPELLED = "+a<U+001B>]0;hidden()<U+0007>\r\n";

  it.each([
    ["a terminal", { isTTY: true }, false, SPELLED],
    ["a terminal, even with --raw", { isTTY: true }, true, SPELLED],
    ["a pipe", {}, false, SPELLED],
    ["a pipe with --raw", {}, true, PATCH],
  ])("goes to %s", (_, kind, raw, expected) => {
    const streams = fakeStreams(kind);
    new Output(false, {}, streams).patch({}, PATCH, raw);
    expect(streams.stdout.text).toBe(expected);
    expect(streams.stderr.text.includes("--raw")).toBe(expected === SPELLED);
  });

  it("goes to a file unaltered", () => {
    const streams = fakeStreams();
    streams.stdout.fd = openSync(join(tempDir(), "patch"), "w");
    onTestFinished(() => closeSync(streams.stdout.fd));
    new Output(false, {}, streams).patch({}, PATCH);
    expect(streams.stdout.text).toBe(PATCH);
  });
});

it("gets no control from a goal, an agent or an argument out of a command", async () => {
  const org = await testOrg();
  const goal = await org.plan(
    [planned("a", { intent: HOSTILE, criteria: [HOSTILE] }), planned("b")],
    {
      intent: HOSTILE,
    },
  );
  const asking = await org.claim("work", `${goal}-1`);
  await asking.api.putLog({ params: { chunk: 0 }, body: { text: HOSTILE } });
  await asking.worked({ summary: HOSTILE, needsHuman: HOSTILE });
  const other = await org.claim("work", `${goal}-2`);
  const change = { base: other.job.tip, commit: "c".repeat(40), unresolved: [] };
  await other.report({ kind: "worked", result: { summary: HOSTILE }, ...change }, HOSTILE);
  await org.call("cancel", `${goal}-2`);
  const env = await deploy(org);

  const commands = [
    ["submit", HOSTILE, "--gate=start"],
    ["mail", "send", "dev", HOSTILE],
    ["mail", "list"],
    ["memory", "add", HOSTILE],
    ["memory", "list"],
    ["learnings", "add", HOSTILE],
    ["learnings"],
    ["routine", "add", "--employee=dev", "--every=1h", "--intent", HOSTILE],
    ["routine", "list"],
    ...["status", "report", "stuck", "events"].map((name) => [name]),
    ["show", `${goal}-1`],
    ["logs", goal],
    ["logs", `${goal}-1`, "--follow"],
    ["diff", `${goal}-2`],
    [HOSTILE],
    ["status", `--${HOSTILE}`],
    ["show", HOSTILE],
    ["submit", "x", "--assignee", HOSTILE],
    ["config", "apply", HOSTILE],
  ];
  const ways = [{ flags: [] }, { flags: ["--json"] }, { flags: [], isTTY: true }];
  for (const args of commands) {
    const seen = [];
    for (const { flags, isTTY } of ways) {
      const options = { env: { ...env, NO_COLOR: "1" }, isTTY };
      const { stdout, stderr } = await runCommand([...args, ...flags], options);
      seen.push(stdout, stderr);
    }
    expect(seen.join(), args[0]).toContain("fore");
    expect(seen.join(), args[0]).not.toMatch(CONTROL);
  }
  const { stdout: board } = await runCommand(["watch"], { env });
  expect(board).toContain("before");
  expect(board).not.toMatch(CONTROL);
});
