import { stripVTControlCharacters } from "node:util";
import { Parser } from "htmlparser2";
import { clipAtWord } from "../../shared/protocol/text.ts";
import type { FailedTest } from "./failed-test.ts";

const MAX_NAME_CHARACTERS = 1000;
const MAX_DEPTH = 100;
const UNDERCOUNT = "it counts more failures than it names";
const SUITE = /^testsuites?$/;
const FAILURE = /^(failure|error)$/;
/** Surefire and nextest record each try. A test that failed them all has a failure as well. */
const EARLIER_TRY = /^(flaky|rerun)(Failure|Error)$/;

export interface ParsedReport {
  total: number;
  /** The tests that were not skipped: how many, and their files and classes. */
  run: number;
  sources: Set<string>;
  failed: FailedTest[];
  /** Why there may be more failures than `failed` lists. */
  damage?: string;
}

interface Element {
  tag: string;
  attributes: Record<string, string>;
  /** How many failures had been seen when the element was opened. */
  seenBefore: number;
  failure?: { message?: string };
  isTodo?: boolean;
  isSkipped?: boolean;
}

/**
 * Undefined if the text is no JUnit report. The parser is lenient, because test tools write colour
 * codes and stray ampersands that XML forbids. It reads no DTD, so it expands no declared entity.
 */
export function parseReport(xml: string): ParsedReport | undefined {
  const reader = new Reader();
  const parser: Parser = new Parser(
    {
      onopentag: (tag, attributes) => reader.open(tag, attributes),
      oncomment: (text) => reader.comment(text),
      onclosetag: (_, isImplied) => reader.close(isImplied && xml[parser.endIndex - 1] !== "/"),
    },
    { xmlMode: true },
  );
  parser.write(xml);
  const isCutShort = reader.path.length > 0;
  parser.end();
  if (!reader.isReport) return undefined;
  return isCutShort ? { ...reader.report, damage: "it is cut short" } : reader.report;
}

class Reader {
  readonly report: ParsedReport = { total: 0, run: 0, sources: new Set(), failed: [] };
  readonly path: Element[] = [];
  isReport = false;
  private seen = 0;
  private failedSuites = 0;

  open(tag: string, attributes: Record<string, string>): void {
    const parent = this.path.at(-1);
    if (parent === undefined && SUITE.test(tag)) this.isReport = true;
    this.path.push({ tag, attributes, seenBefore: this.seen });
    if (FAILURE.test(tag) || EARLIER_TRY.test(tag)) this.seen++;
    if (parent === undefined) return;
    if (FAILURE.test(tag)) parent.failure ??= { message: attributes.message };
    if (tag === "skipped") parent.isSkipped = true;
    if (tag === "skipped" && attributes.type === "todo") parent.isTodo = true;
  }

  close(wasLeftOpen: boolean): void {
    const element = this.path.pop();
    if (element === undefined) return;
    const { tag, attributes, seenBefore, failure, isTodo } = element;
    if (wasLeftOpen) this.report.damage = "its tags do not match";
    if (tag === "testcase") this.count(element);
    // Node runs a test that is still to do, and does not mind if it fails.
    if (failure && !isTodo) this.report.failed.push(this.describe(element));
    const declared = (Number(attributes.failures) || 0) + (Number(attributes.errors) || 0);
    if (SUITE.test(tag) && declared > this.seen - seenBefore) this.report.damage ??= UNDERCOUNT;
    if (tag === "testsuite" && this.seen > seenBefore) this.failedSuites++;
  }

  /** Node omits a test that fails after its subtests have passed, except from its last count. */
  comment(text: string): void {
    const declared = Number(/^ fail (\d+) $/.exec(text)?.[1]);
    if (declared > this.report.failed.length + this.failedSuites) this.report.damage ??= UNDERCOUNT;
  }

  private count({ attributes: { file, classname }, isSkipped }: Element): void {
    this.report.total++;
    if (isSkipped) return;
    this.report.run++;
    for (const source of [file, classname]) if (source) this.report.sources.add(source);
  }

  private describe({ tag, attributes, failure }: Element): FailedTest {
    const { name, classname, file } = attributes;
    const around = this.path.slice(0, MAX_DEPTH).filter((one) => one.tag === "testsuite");
    const suites = around.flatMap((one) => tidy(one.attributes.name) ?? []);
    return {
      name: tidy(name) ?? tag,
      classname: tidy(classname),
      file: tidy(file),
      suites,
      message: failure?.message,
    };
  }
}

function tidy(name = ""): string | undefined {
  // Node escapes a quotation mark twice.
  const text = stripVTControlCharacters(name)
    .replaceAll("&quot;", '"')
    .replace(/\p{Cc}+/gu, " ");
  return clipAtWord(text.trim(), MAX_NAME_CHARACTERS) || undefined;
}
