import type { Credential } from "./credentials.ts";

// secretlint's rule for these misses short keys such as Ed25519's, encrypted ones, PGP's, and any
// that is quoted line by line, as in source code or a log.

export const PRIVATE_KEY = "a private key";

const BLOCK =
  /(-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----)((?:(?!-----).){0,20000})(-----END [A-Z\d ]{1,50}-----)?/gs;
/** Lines of base64, with room for headers, quotes or a log's times before each. */
const LINES = /^(?:.{0,200}?[A-Za-z\d+/]{40,}=*)+/s;
const LINE = /[A-Za-z\d+/]{40,}/g;
const END = /-----END [A-Z\d ]{1,50}-----/;
/** How far from the start of its armour `LINES` finds a key's first line, and `BLOCK` its end. */
const FIRST_LINE_CHARACTERS = 400;
const BLOCK_CHARACTERS = 20_200;

/** Also finds a key whose end is cut off. Armour around a placeholder is no key. */
export function findPrivateKeys(text: string): Credential[] {
  return [...text.matchAll(BLOCK)].flatMap(
    ({ 0: block, 1: begin = "", 2: body = "", 3: end, index }) => {
      const lines = LINES.exec(body)?.[0] ?? "";
      if (!lines.match(LINE)?.some(looksRandom)) return [];
      const value = (end ? body : lines).replace(/\\+[nr]|[^A-Za-z\d/]/g, "");
      const length = end ? block.length : begin.length + lines.length;
      return { kind: PRIVATE_KEY, value, start: index, end: index + length };
    },
  );
}

/** Where a key starts that more text may yet complete, or else the text's length. */
export function startOfOpenKey(text: string): number {
  const start = text.lastIndexOf("-----BEGIN ");
  const rest = text.slice(start);
  if (start === -1 || rest.length > BLOCK_CHARACTERS || END.test(rest)) return text.length;
  const isOpen = rest.length < FIRST_LINE_CHARACTERS || findPrivateKeys(rest).length > 0;
  return isOpen ? start : text.length;
}

function looksRandom(line: string): boolean {
  return /[a-z]/.test(line) && /[A-Z]/.test(line);
}
