import { clip, clipMiddle } from "../../shared/protocol/text.ts";

/** Output up to this length is shown as it is. */
const SHORT_CHARACTERS = 3000;
const FAILURE_CHARACTERS = 5000;
const END_CHARACTERS = 1500;
const LINE_CHARACTERS = 300;
const PASSAGE_LINES = 25;
/** Past this many, a failure is only named. */
const MAX_EXPLAINED = 10;
const MAX_NAMED = 40;

const anyOf = (...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"));

/** A line with which a test runner names a failure. */
const FAILURE = anyOf(
  // TAP, node:test, AVA, Jest, Vitest and Bun
  /^\s*(not ok \d+(?!.*# TODO)|[✖✘×✕✗] |● (?!Console)|FAIL\b|\(fail\) )/,
  // Mocha, Jasmine, RSpec and PHPUnit
  /^\s*\d+\) \S/,
  // pytest and unittest
  /^(_+ \S.* _+$|E {3}|(FAILED|ERROR):? \S)/,
  // Go and Cargo
  /^\s*--- FAIL: |^panic: |^---- .* stdout ----$|\.\.\. FAILED$/,
  // Maven and Gradle
  /<<< (FAILURE|ERROR)!| > .* FAILED$/,
  // CTest, GoogleTest, Meson and Unity
  /\*\*\*(Failed|Exception|Timeout)|^\[ {2}FAILED {2}\]|:\d+: Failure$| FAIL {2,}|:FAIL\b/,
);

/** What a compiler, a linter or an installer says. A green test may print such a line too. */
const ERROR = /\b(error|Error|ERROR)\b|^\S+:\d+:\d+: /;

const PASS = anyOf(
  /^\s*(ok[ \t]|[✔✓√] |PASS\b|--- (PASS|SKIP): |\(pass\) |\[ +OK \])/,
  /\bPASSED\b|\.\.\. ok$|:PASS$| Passed +[\d.]+ sec| OK {2,}[\d.]+s/,
);

/** Go and GoogleTest print a test's messages after its start, and name it again if it fails. */
const START = /^(?:=== (?:RUN|CONT|NAME) +|\[ RUN +\] )(\S+)/;
const FAILED_BY_NAME = /^\s*(?:--- FAIL:|\[ {2}FAILED {2}\]) (\S+)/;

const NOISE = anyOf(
  // A stack frame of the runner's or of a dependency's
  /node:internal|node_modules\/.*:\d+:\d+|^\s*at (org\.(junit|apache\.maven)|java\.base|\/rustc\/)/,
  /^\s*(---|\.\.\.|duration_ms: .*|# Subtest: .*|Start +\d+: .*)?$/,
);

/** What a red command's output says of its failures, and then its end. Takes plain text. */
export function excerptOf(output: string): string {
  if (output.length <= SHORT_CHARACTERS) return output;
  const lines = output
    .split("\n")
    .map((line) => clip(line, LINE_CHARACTERS))
    .filter((line) => FAILURE.test(line) || !NOISE.test(line));
  const failed = new Set(lines.flatMap((line) => FAILED_BY_NAME.exec(line)?.[1] ?? []));
  const namesFailure = (line: string): boolean =>
    FAILURE.test(line) || failed.has(START.exec(line)?.[1] ?? "");
  const isMarked = [namesFailure, (line: string) => ERROR.test(line)].find((is) => lines.some(is));
  if (isMarked === undefined) return clipMiddle(output, FAILURE_CHARACTERS + END_CHARACTERS);

  const end = startOfEnd(lines);
  const passages = passagesOf(lines.slice(0, end), isMarked);
  const explained = passages.filter(({ length }) => length > 1).slice(0, MAX_EXPLAINED);
  const named = passages.filter((one) => !explained.includes(one)).slice(0, MAX_NAMED);
  const texts = [...explained.map((one) => one.join("\n")), named.map(([name]) => name).join("\n")];
  const parts = [...shareOut(texts, FAILURE_CHARACTERS), lines.slice(end).join("\n")];
  return parts.filter(Boolean).join("\n[…]\n");
}

/** Runners end with their counts, which follow the last test that passed. */
function startOfEnd(lines: string[]): number {
  let room = END_CHARACTERS;
  const isBefore = (line: string): boolean => {
    room -= line.length + 1;
    return room < 0 || PASS.test(line);
  };
  return lines.findLastIndex(isBefore) + 1;
}

/** Each marked line with what follows it, up to the next test. */
function passagesOf(lines: string[], isMarked: (line: string) => boolean): string[][] {
  const passages: string[][] = [];
  let open: string[] | undefined;
  for (const [at, line] of lines.entries()) {
    // pytest marks each line of one message.
    const continues = line.startsWith("E ") && lines[at - 1]?.startsWith("E ");
    if (!continues && (PASS.test(line) || START.test(line))) open = undefined;
    if (!continues && isMarked(line) && !PASS.test(line)) {
      open = [];
      passages.push(open);
    }
    if (open !== undefined && open.length < PASSAGE_LINES) open.push(line);
  }
  return passages;
}

/** Clips the longest of the texts, so that all of them fit. */
function shareOut(texts: string[], room: number): string[] {
  const lengths = texts.map(({ length }) => length).sort((a, b) => a - b);
  let left = room;
  for (const [at, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - at));
    if (length > share) return texts.map((text) => clip(text, share));
    left -= length;
  }
  return texts;
}
