import { diffArrays } from "diff";

// The model sees every file as UTF-8 with line feeds. What it writes goes back in the file's own form.

const BYTE_ORDER_MARK = "\uFEFF";
const LINE_ENDING = /\r\n|\r|\n/g;
const ENDING_NAMES: Record<string, string> = { "\n": "LF", "\r\n": "CRLF", "\r": "CR" };
const MAX_DIFF_MS = 5000;

export interface TextFile {
  /** With line feeds, and no byte order mark. */
  text: string;
  encoding: "utf-8" | "utf-16le" | "utf-16be";
  hasMark: boolean;
  /** Each line's own. */
  endings: string[];
}

export function withLineFeeds(text: string): string {
  return text.replace(LINE_ENDING, "\n");
}

export function linesOf(text: string): string[] {
  return text.replace(/\n$/, "").split("\n");
}

/** Undefined for any other bytes, which decoding and writing back would corrupt. */
export function decodeFile(bytes: Buffer): TextFile | undefined {
  const start = bytes.toString("hex", 0, 2);
  const encoding = start === "fffe" ? "utf-16le" : start === "feff" ? "utf-16be" : "utf-8";
  let whole: string;
  try {
    whole = new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
  if (whole.includes("\0")) return undefined;
  const hasMark = whole.startsWith(BYTE_ORDER_MARK);
  const text = withLineFeeds(hasMark ? whole.slice(1) : whole);
  return { text, encoding, hasMark, endings: whole.match(LINE_ENDING) ?? [] };
}

/** A new text for a file, in the file's form. A carriage return in the text is meant, and stays. */
export function encodeLike(file: TextFile, text: string): Buffer {
  const needsMark = file.hasMark && !text.startsWith(BYTE_ORDER_MARK);
  const whole = (needsMark ? BYTE_ORDER_MARK : "") + withEndingsOf(file, text);
  if (file.encoding === "utf-8") return Buffer.from(whole);
  const bytes = Buffer.from(whole, "utf16le");
  return file.encoding === "utf-16be" ? bytes.swap16() : bytes;
}

/** Empty for plain UTF-8 with line feeds. */
export function describeForm({ encoding, hasMark, endings }: TextFile): string {
  const kinds = [...new Set(endings)].map((ending) => ENDING_NAMES[ending]).join(" and ");
  const parts = [
    hasMark && `${encoding.toUpperCase()} with a byte order mark`,
    kinds !== "" && kinds !== "LF" && `${kinds} line endings`,
  ];
  return parts.filter(Boolean).join(", ");
}

function withEndingsOf(file: TextFile, text: string): string {
  const endings = inheritedEndings(file, withLineFeeds(text).split("\n"));
  let [line, previous] = [0, ""];
  return text.replace(LINE_ENDING, (given, at: number) => {
    const inherited = endings[line++] ?? given;
    const ending = given === "\n" ? inherited : given;
    // An empty line's LF would join the CR before it, and the two would be one ending.
    const wouldJoin = ending === "\n" && previous === "\r" && /[\r\n]/.test(text.charAt(at - 1));
    previous = wouldJoin ? "\r" : ending;
    return previous;
  });
}

/** A line that stays keeps its ending. A new one takes that of the line it replaces, or follows. */
function inheritedEndings({ text, endings }: TextFile, lines: string[]): string[] {
  const endingAt = (line: number): string =>
    endings[Math.max(0, Math.min(line, endings.length - 1))] ?? "\n";
  const isMixed = new Set(endings).size > 1;
  const changes = isMixed && diffArrays(text.split("\n"), lines, { timeout: MAX_DIFF_MS });
  if (!changes) return lines.map((_, line) => endingAt(line));

  const inherited: string[] = [];
  let [passed, justRemoved] = [0, 0];
  for (const { added, removed, count } of changes) {
    for (let at = 0; at < count && !removed; at++)
      inherited.push(endingAt(added ? passed - Math.max(1, justRemoved - at) : passed + at));
    if (!added) passed += count;
    justRemoved = removed ? count : 0;
  }
  return inherited;
}
