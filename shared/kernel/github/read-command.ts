import { Lexer, type Token } from "marked";

const CALL = /^ {0,3}\/downbeat(?=\s|$)/i;
const OPENS = /<(blockquote|pre|code)\b/gi;
const CLOSES = /<\/(blockquote|pre|code)\b/gi;

/** All that follows the first `/downbeat` which starts a line outside quotes and code. */
export function readCommand(comment: string): string | undefined {
  const text = comment.replace(/\r\n?/g, "\n");
  let offset = 0;
  let depth = 0;
  for (const token of new Lexer().lex(text)) {
    const start = Math.max(offset, text.indexOf(token.raw, offset));
    offset = start + token.raw.length;
    const at = token.type === "paragraph" && depth <= 0 ? callIn(token.tokens ?? []) : undefined;
    if (at !== undefined)
      return text
        .slice(start + at)
        .replace(CALL, "")
        .trim();
    if (token.type === "html") depth += nesting(token.raw);
  }
  return undefined;
}

function callIn(parts: Token[]): number | undefined {
  let depth = 0;
  const visible = parts.map(({ type, raw }) => {
    if (type === "html") depth += nesting(raw);
    const isPlain = depth <= 0 && (type === "text" || type === "br");
    return isPlain ? raw : "x".repeat(raw.length);
  });
  return new RegExp(CALL.source, "im").exec(visible.join(""))?.index;
}

function nesting(html: string): number {
  return (html.match(OPENS)?.length ?? 0) - (html.match(CLOSES)?.length ?? 0);
}
