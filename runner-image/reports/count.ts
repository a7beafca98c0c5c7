import { stripVTControlCharacters } from "node:util";

const MAX_LINE_CHARACTERS = 400;

/** A runner's closing line, whose groups are counts of tests that ran. With no group, none did. */
const SUMMARIES = [
  // node:test, tape and Bun
  /^[#ℹ] (?:pass|fail) +(\d+)$/,
  /^(\d+) (?:pass|fail)$/,
  // Playwright
  /^(\d+) passed \([\d.]+\w+\)$/,
  // Mocha, AVA and Jasmine
  /^(\d+) (?:passing \(\w+\)|failing)$/,
  /^(\d+) tests? (?:passed|failed)$/,
  /^(\d+) specs?, \d+ failures?/,
  // Jest and Vitest
  /^Tests:? +(?:(\d+) failed\W*)?(?:\d+ (?:skipped|todo)\W*)*(?:(\d+) passed)?.*(?:total|\(\d+\))$/,
  // pytest and unittest
  /^=* ?(?=\d+ (?:failed|passed|skipped|deselected))(?:(\d+) failed)?(?:, )?(?:(\d+) passed)?.* in [\d.]+s\b/,
  /^=* ?no tests ran in /,
  /^Ran (\d+) tests? in /,
  // Go, Cargo and nextest
  /^--- (?:PASS|FAIL): ()[^/\s]+ \(/,
  /^\?\s+\S+\s+\[no test files\]$|^ok\s.*\[no tests to run\]$/,
  /^test result: \w+\. (\d+) passed; (\d+) failed/,
  /^Summary \[ *[\d.]+s\] (\d+) tests? run: /,
  // Maven, Gradle and CTest
  /^(?:\[\w+\] )?Tests run: (\d+), Failures: \d+, Errors: \d+, Skipped: \d+$/,
  /^\[INFO\] (?:No tests to run|Tests are skipped)\.$|^> Task \S*:test NO-SOURCE$/,
  /^\d+% tests passed, \d+ tests? failed out of (\d+)$/,
  // RSpec and PHPUnit
  /^(\d+) examples?, \d+ failures?/,
  /^OK \((\d+) tests?, /,
  // Runners with nothing to run, and the scripts that stand in for a suite
  /^no (?:tests|test files|specs) (?:found|were found|yet|specified|to run|executed)\b|^no tests\W*$|^1\.\.0$/i,
];

/** The closing lines of those runners that tell of failures. Their groups are the counts. */
const FAILURES = [
  /^[#ℹ] fail +(\d+)$/,
  /^(\d+) (?:fail|failing|(?:tests? )?failed)$/,
  /^\d+ (?:specs?|examples?), (\d+) failures?/,
  /^(?:Tests|Test Suites|Test Files):? +(\d+) failed/,
  /^=* ?(?=\d+ \w+)(?:(\d+) failed)?.*?(?:\b(\d+) errors?)? in [\d.]+s\b/,
  /^FAILED \((?:failures=(\d+))?(?:, )?(?:errors=(\d+))?/,
  /^FAIL\s+()\S+\s+(?:[\d.]+s|\[\w+ failed\])$/,
  /^(?:test result: FAILED\.|Summary \[).* (\d+) failed/,
  /^(?:\[\w+\] )?Tests run: \d+, Failures: (\d+), Errors: (\d+), Skipped: \d+$/,
  /^\d+% tests passed, (\d+) tests? failed out of/,
  /^Tests: \d+, Assertions: \d+, (?:Errors|Failures): (\d+)/,
];

/** Any script may print such a line, which does not say whether any test passed. */
const NO_FAILURES = /^(?:[#ℹ] fail +0|0 (?:fail|failing|tests failed))$/;

/** Make ran nothing, as when a folder has the target's name. This counts only for make alone. */
const IDLE_MAKE = /^make: (?:Nothing to be done for \S+|\S+ is up to date)\.$/;
const MAKE_ALONE = /^make [\w-]+$/;

/** A closing line that counts skipped tests among those that ran says how many here. */
const SKIPPED =
  /^(?:OK|FAILED) \(.*skipped=(\d+)|Tests run: .*, Skipped: (\d+)$|failures?, (\d+) pending(?: specs?)?$/;

/** Tests ran, and the runner does not say how many. */
const UNCOUNTED =
  /^ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*\[no tests to run\])|^> Task \S*:test(?: [A-Z-]+)?$/;

/** A test that passed, in TAP. */
const TAP_PASS = /^ok \d+\b(?!.*# (?:skip|todo))/i;

/** Reads how many tests ran, and failed, from a command's whole output, which is not kept. */
export class TestCounter {
  private failed = 0;
  private line = "";
  private total: number | undefined;
  private hasUncounted = false;
  private readonly isMakeAlone: boolean;

  constructor(command: string) {
    this.isMakeAlone = MAKE_ALONE.test(command);
  }

  add(text: string): void {
    const lines = (this.line + text).split(/[\r\n]/);
    this.line = lines.pop()?.slice(0, MAX_LINE_CHARACTERS + 1) ?? "";
    for (const line of lines) this.read(line);
  }

  /** Undefined if no runner said. The counts of several runners add up. */
  count(): number | undefined {
    this.add("\n");
    return this.total === 0 && this.hasUncounted ? undefined : this.total;
  }

  failures(): number {
    this.add("\n");
    return this.failed;
  }

  private read(raw: string): void {
    if (raw.length > MAX_LINE_CHARACTERS) return;
    const line = stripVTControlCharacters(raw).trim();
    if (NO_FAILURES.test(line)) return;
    const failed = FAILURES.map((pattern) => pattern.exec(line)).find(Boolean);
    if (failed) this.failed += sumOf(failed);
    if (this.isMakeAlone && IDLE_MAKE.test(line)) this.total ??= 0;
    const summary = SUMMARIES.map((pattern) => pattern.exec(line)).find(Boolean);
    if (summary) this.total = (this.total ?? 0) + sumOf(summary);
    else if (UNCOUNTED.test(line) || TAP_PASS.test(line)) this.hasUncounted = true;
    const skipped = SKIPPED.exec(line);
    if (skipped && this.total) this.total = Math.max(0, this.total - sumOf(skipped));
  }
}

/** An empty group marks a line that stands for one test. */
function sumOf([, ...groups]: (string | undefined)[]): number {
  return groups.reduce((sum, group) => sum + (group === "" ? 1 : Number(group ?? 0)), 0);
}
