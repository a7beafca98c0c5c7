import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, it } from "vitest";
import { runStep } from "../../runner-image/beats/suite.ts";
import { showCall, showOutput } from "../../runner-image/engines/shown.ts";
import { mask, maskingFilter } from "../../runner-image/secrets/mask.ts";
import { Redactor } from "../../shared/secrets/redactor.ts";
import { gitHubToken, noise, privateKey } from "../support/credentials.ts";
import { tempDir } from "../support/temp.ts";

const OWN = noise(14, "own");
const TOKEN = gitHubToken();
const KEY = privateKey("rsa").trim();
const redactor = new Redactor();
redactor.add({ reference: "ref:env/OWN", value: OWN });

const coloured = (text) => text.replace(/.{7}/g, "\u001B[7m$&\u001B[27m");
const LONG_WORD = "x,".repeat(2100);

it.each([
  ["a secret in colours", `a ${coloured(OWN)} b`, "a *** b"],
  ["a token in colours", `a ${coloured(TOKEN)}`, "a ***"],
  ["a token in JSON", JSON.stringify(`a\n${TOKEN}`), '"a\\n***"'],
  ["a token in a long word", `${LONG_WORD}${TOKEN},${LONG_WORD}`, `${LONG_WORD}***,${LONG_WORD}`],
  [
    "a key known by its name",
    `aws_secret_access_key = ${noise(40)}\n`,
    "aws_secret_access_key = ***\n",
  ],
  ["two private keys", `a\n${KEY}\nb ${coloured(KEY)}`, "a\n***\nb ***"],
  ["a key that is cut off", `${KEY.split("\n", 4).join("\n")}\nkilled\n`, "***\nkilled\n"],
])("masks %s in a stream, however it is cut", (_, text, expected) => {
  expect(mask(text, redactor)).toBe(expected);
  const holds = (size) => {
    const filter = maskingFilter(redactor);
    const chunks = text.match(new RegExp(`.{1,${size}}`, "gs"));
    expect(chunks.map((chunk) => filter.push(chunk)).join("") + filter.end()).toBe(expected);
  };
  const sizes = fc.integer({ min: Math.ceil(text.length / 100), max: text.length });
  fc.assert(fc.property(sizes, holds), { seed: 1, numRuns: 15 });
});

it("passes a stream on as it comes, also past armour that has no key", () => {
  const filter = maskingFilter(new Redactor());
  const mention = `${KEY.split("\n")[0]} is expected\n${"and so on\n".repeat(50)}`;
  const chunks = ["waiting for the", " database\n", `${KEY}\n`, mention];
  expect(chunks.map((chunk) => filter.push(chunk))).toEqual([
    "waiting for ",
    "the database\n",
    "***\n",
    mention,
  ]);
});

it("leaves no piece of a secret where an engine cuts what it prints", () => {
  const pad = (length) => "- ".repeat(length / 2);
  const shown = [
    showCall("-", { command: pad(586) + OWN + pad(10) }),
    showCall("-", { "-": pad(560) + TOKEN + pad(10) }),
    showOutput(pad(488) + OWN + pad(1000) + OWN + pad(1490)),
    showOutput(`${pad(3000)}${KEY}\n${pad(1000)}`),
  ];
  expect(mask(shown.join(""), redactor).replace(/\d+ characters left out/g, "")).not.toMatch(/\w/);
});

it("masks a report's names and messages before it cuts them", async () => {
  const checkout = tempDir();
  const xml = `<testsuite>
    <testcase name="takes ${TOKEN}"><failure message="${"x".repeat(285)} ${OWN} more"/></testcase>
    <testcase name="${coloured(OWN)}"><failure message="${"y".repeat(259)} ${TOKEN} more"/></testcase>
  </testsuite>`;
  const run = async () => {
    await sleep(20);
    writeFileSync(join(checkout, "report.xml"), xml);
    return { exitCode: 1, timedOut: false, seconds: 1, output: "" };
  };
  const context = {
    assignment: { job: { kind: "baseline" }, knownFailures: [], timeLimits: [] },
    sandbox: { run, volume: { paths: { checkout } } },
    log: { note() {} },
    redactor,
  };
  const step = { name: "test", command: "check" };

  expect(await runStep(context, step)).toMatchObject({
    failed: ["takes ***", "***"],
    output: `takes ***: ${"x".repeat(285)} *** more\n***: ${"y".repeat(259)} *** more\n`,
  });
});
