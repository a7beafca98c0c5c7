import { Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { describeError, firstLine } from "./text.ts";
import { isTooDeep } from "./yaml-depth.ts";
import { findTrap, keepVariablesAsTyped } from "./yaml-traps.ts";

/** The errors that a value such as `[ -f x ] && y` or `echo a: b` leads to. */
const UNQUOTED = ["UNEXPECTED_TOKEN", "BLOCK_AS_IMPLICIT_KEY"];

/** What is wrong with a file, and where. */
export class FileProblem extends Error {
  constructor(path: string, line: number, message: string) {
    super(`${path}:${line}: ${message}`);
  }
}

/** A YAML file of `key: value` lines, as a person typed it. */
export class YamlFile {
  readonly path: string;
  readonly fields: Record<string, unknown>;
  private readonly root: unknown;
  private readonly lines = new LineCounter();

  /** Throws a `FileProblem`. `subject` is what its messages call the YAML. */
  constructor(path: string, saved: string, subject = "it") {
    this.path = path;
    const source = plainText(saved).replaceAll("\u00A0", " ");
    if (isTooDeep(source)) throw new FileProblem(path, 1, `${subject} is nested too deeply`);
    const document = parseDocument(source, {
      lineCounter: this.lines,
      prettyErrors: false,
      logLevel: "error",
      stringKeys: true,
    });
    const [error] = document.errors;
    if (error !== undefined) {
      const advice = UNQUOTED.includes(error.code) ? ". Put text with punctuation in 'quotes'" : "";
      throw new FileProblem(path, this.lines.linePos(error.pos[0]).line, error.message + advice);
    }
    const [offset, trap] = findTrap(document, source) ?? [];
    if (trap !== undefined) throw new FileProblem(path, this.lines.linePos(offset ?? 0).line, trap);
    keepVariablesAsTyped(document);
    this.root = document.contents;
    if (document.contents !== null && !isMap(document.contents))
      throw this.problem([], `${subject} must be lines of \`key: value\``);
    this.fields = this.attempt(() => withoutNulls(document.toJS() ?? {}));
  }

  /** Checks a value that was made of the file's fields. Throws a `FileProblem`. */
  read<Value>(schema: z.ZodType<Value>, value: unknown): Value {
    const parsed = schema.safeParse(value);
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    const { path = [], message = "" } = issue ?? {};
    const place = issue?.code === "unrecognized_keys" ? [...path, ...issue.keys.slice(0, 1)] : path;
    throw this.problem(place, path.length > 0 ? `${path.join(".")}: ${message}` : message);
  }

  /** A problem at the line of a field, or of the nearest one around it that the file has. */
  problem(field: PropertyKey[], message: string): FileProblem {
    let [node, offset] = [this.root, 0];
    for (const step of field) {
      const pair = isMap(node)
        ? node.items.find(({ key }) => isScalar(key) && key.value === step)
        : undefined;
      const item = isSeq(node) ? node.items[Number(step)] : undefined;
      const marker = pair?.key ?? item;
      if (!isNode(marker)) break;
      [node, offset] = [pair?.value ?? item, marker.range?.[0] ?? offset];
    }
    return new FileProblem(this.path, this.lines.linePos(offset).line, message);
  }

  private attempt<Value>(convert: () => Value): Value {
    try {
      return convert();
    } catch (error) {
      throw this.problem([], firstLine(describeError(error)));
    }
  }
}

/** A Markdown file with YAML front matter. */
export class MarkdownFile extends YamlFile {
  readonly body: string;

  /** Throws a `FileProblem`. */
  constructor(path: string, saved: string) {
    const text = plainText(saved);
    const [, lead = "", matter, body = ""] =
      /^(\s*---[ \t]*\n)(.*?)^---[ \t]*(?:\n|$)(.*)/ms.exec(text) ?? [];
    if (matter === undefined || !text.startsWith(lead)) {
      throw new FileProblem(path, 1, "it must start with front matter, between two lines of ---");
    }
    // The lead stays as empty lines, so that the line numbers are the file's.
    super(path, lead.replace(/[^\n]/g, "") + matter, "its front matter");
    this.body = body.trim();
  }

  /** Checks the file's body, which holds `what`. */
  readBody<Value>(schema: z.ZodType<Value>, what: string): Value {
    const parsed = schema.safeParse(this.body);
    if (parsed.success) return parsed.data;
    throw this.problem([], `${what}, below the front matter: ${parsed.error.issues[0]?.message}`);
  }
}

function plainText(saved: string): string {
  return saved.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** A key with nothing after it is one that was left out. */
function withoutNulls(fields: unknown): Record<string, unknown> {
  return JSON.parse(JSON.stringify(fields), (_, value) => value ?? undefined);
}

/** Keys are sorted and no line is folded, so that an edit changes only its own lines. */
export function writeMarkdown(fields: object, body = ""): string {
  const plain = withoutNulls(fields);
  const matter = Object.keys(plain).length === 0 ? "" : toYaml(plain);
  return `---\n${matter}---\n${body && `\n${body}\n`}`;
}

/**
 * A bare no-break space is read as a pasted plain one, so one that is meant is escaped. Text that
 * is all white space would lose some as a block.
 */
function toYaml(fields: object): string {
  const document = new Document(fields, { sortMapEntries: true });
  visit(document, {
    Scalar(_, node) {
      if (/\u00A0|^\s+$/.test(String(node.value))) node.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({ lineWidth: 0 }).replaceAll("\u00A0", "\\_");
}
