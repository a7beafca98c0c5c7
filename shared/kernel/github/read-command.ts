import { Lexer, type Token } from "marked";

const CALL = /^[ \t]*\/downbeat(?=\s|$)/i;
const OPENS = /<(blockquote|pre|code)\b/gi;
const CLOSES = /<\/(blockquote|pre|code)\b/gi;
const VERBS = ["cancel", "retry", "approve", "deny"] as const;
const STOP = /^[ \t]*([:,.!](?=\s|$)|\n|$)/;
const APPROVAL_ID = /^`?(g[a-z\d-]+_a\d+)`?[:,.]?/;

/** A request that starts with one of the words that steer a goal. */
export interface Steering {
  verb: (typeof VERBS)[number];
  /** The word stands alone, or has an id. "retry failed uploads" may well be a request for work. */
  isPlain: boolean;
  approval?: string;
  note: string;
}

export function readSteering(request: string): Steering | undefined {
  const [, word = "", rest = ""] = /^([a-z]+)(?=[:,.!]?(?:\s|$))(.*)$/is.exec(request) ?? [];
  const verb = VERBS.find((one) => one === word.toLowerCase());
  if (verb === undefined) return undefined;
  const text = rest.replace(STOP, "").trim();
  const isRuling = verb === "approve" || verb === "deny";
  const [named = "", approval] = (isRuling && APPROVAL_ID.exec(text)) || [];
  const isPlain = STOP.test(rest) || approval !== undefined;
  return { verb, isPlain, approval, note: text.slice(named.length).trim() };
}

/** All that follows the first `/downbeat` which starts a line outside quotes and code. */
export function readCommand(comment: string): string | undefined {
  const text = comment.replace(/\r\n?/g, "\n");
  let offset = 0;
  let depth = 0;
  for (const token of blocksOf(text)) {
    const start = Math.max(offset, text.indexOf(token.raw, offset));
    offset = start + token.raw.length;
    const parts: Token[] = token.type === "paragraph" ? (token.tokens ?? []) : [token];
    let visible = "";
    for (const { type, raw } of parts) {
      if (type === "html") depth = Math.max(0, depth + nesting(raw));
      const isPlain = depth === 0 && (type === "text" || type === "br");
      visible += isPlain ? raw : raw.replace(/[^\n]/g, "x");
    }
    // By lines, since the lexer drops their indentation.
    const line = visible.split("\n").findIndex((one) => CALL.test(one));
    if (line !== -1)
      return text.slice(start).split("\n").slice(line).join("\n").replace(CALL, "").trim();
  }
  return undefined;
}

/** None, if it nests too deeply for the lexer: nobody could then say what is quoted. */
function blocksOf(text: string): Token[] {
  try {
    return new Lexer().lex(text);
  } catch (error) {
    if (error instanceof RangeError) return [];
    throw error;
  }
}

function nesting(html: string): number {
  return (html.match(OPENS)?.length ?? 0) - (html.match(CLOSES)?.length ?? 0);
}
