import { formsOf, withoutLineBreaks } from "./forms.ts";
import { MIN_SECRET_CHARACTERS } from "./parts.ts";

/** The mark is shorter than any secret, so that no text outgrows a limit by it. */
export const MARK = "***";
/** Programs cut their own output short. Any piece of a secret that is this long is removed too. */
const PIECE_CHARACTERS = 16;
/** Each character shifts the hash by this, so only the last few of a text count in it. */
const HASH_SHIFT = 3;
const HASH_SLOTS = 1 << (HASH_SHIFT * MIN_SECRET_CHARACTERS);
/** A secret may go on after any number of line breaks, but only so many of them are held back. */
const LONG_GAP = /([\r\n]{1000})[\r\n]+/g;

export interface Secret {
  reference: string;
  value: string;
}

export type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** Takes a text in chunks, and gives it back with a short delay. */
export interface TextFilter {
  push(chunk: string): string;
  end(): string;
}

/** Knows the secrets that a beat has been given, and finds them in all that leaves its runner. */
export class Redactor {
  private readonly known = new Map<string, { reference: string; forms: string[] }>();
  private readonly pieces = new Set<string>();
  private readonly lengths = new Set<number>();
  /** The start of each piece, as a hash that rules most places out at once. */
  private readonly hashes = new Uint8Array(HASH_SLOTS);

  add({ reference, value }: Secret): void {
    if (this.known.has(value)) return;
    const forms = formsOf(value);
    this.known.set(value, { reference, forms });
    for (const form of forms) {
      const length = pieceLengthOf(form);
      this.lengths.add(length);
      for (let at = 0; at + length <= form.length; at++) this.addPiece(form.slice(at, at + length));
    }
  }

  redact(text: string): string {
    const filter = this.filter();
    return filter.push(text) + filter.end();
  }

  /** The reference of a secret that a file holds, or one whole part of it, and did not `before`. */
  async findIn(content: Chunks, before: () => Chunks): Promise<string | undefined> {
    const found = await formsIn(content, this.forms());
    if (found.size === 0) return undefined;
    const old = await formsIn(before(), [...found]);
    const isNew = (form: string): boolean => found.has(form) && !old.has(form);
    return [...this.known.values()].find(({ forms }) => forms.some(isNew))?.reference;
  }

  /** Each stream needs its own filter, which holds back what may turn out to start a secret. */
  filter(): TextFilter {
    let held = "";
    /** How many of the held characters are known to be secret, and if the mark has been given. */
    let covered = 0;
    let marked = false;
    const pass = (chunk: string, isLast: boolean): string => {
      const text = held + chunk;
      const joined = withoutLineBreaks(text);
      const secret = this.cover(joined, covered);
      const settled = joined.length - (isLast ? 0 : this.openEnd(joined));
      const end = offsetOf(text, joined.length - settled);
      held = text.slice(end).replace(LONG_GAP, "$1");
      covered = secret.subarray(settled).lastIndexOf(1) + 1;
      if (!secret.includes(1)) {
        marked &&= end === 0;
        return text.slice(0, end);
      }
      let at = 0;
      return text.slice(0, end).replace(/[^\r\n]/g, (character) => {
        const wasMarked = marked;
        marked = secret[at++] === 1;
        return marked ? (wasMarked ? "" : MARK) : character;
      });
    };
    return { push: (chunk) => pass(chunk, false), end: () => pass("", true) };
  }

  private addPiece(piece: string): void {
    this.pieces.add(piece);
    this.hashes[hashOfStart(piece, MIN_SECRET_CHARACTERS)] = 1;
  }

  /** A 1 for each character that is part of a secret, as the first `known` are. */
  private cover(text: string, known: number): Uint8Array {
    const secret = new Uint8Array(text.length).fill(1, 0, known);
    const last = MIN_SECRET_CHARACTERS - 1;
    let hash = hashOfStart(text, last);
    for (let at = 0; at + last < text.length; at++) {
      hash = roll(hash, text.charCodeAt(at + last));
      if (this.hashes[hash] === 0) continue;
      for (const length of this.lengths) {
        const piece = text.slice(at, at + length);
        if (this.pieces.has(piece)) secret.fill(1, at, at + piece.length);
      }
    }
    return secret;
  }

  /** The length of the longest end of a text that a piece starts with. */
  private openEnd(text: string): number {
    let forms = this.forms();
    let longest = 0;
    for (let length = 1; length <= Math.min(text.length, PIECE_CHARACTERS - 1); length++) {
      const end = text.slice(-length);
      forms = forms.filter((form) => form.includes(end));
      if (forms.some((form) => opensPiece(end, form))) longest = length;
    }
    return longest;
  }

  private forms(): string[] {
    return [...this.known.values()].flatMap(({ forms }) => forms);
  }
}

function pieceLengthOf(form: string): number {
  return Math.min(form.length, PIECE_CHARACTERS);
}

/** Whether a piece starts with this part of its form, and goes on. */
function opensPiece(part: string, form: string): boolean {
  const length = pieceLengthOf(form);
  return part.length < length && form.indexOf(part) + length <= form.length;
}

async function formsIn(content: Chunks, forms: string[]): Promise<Set<string>> {
  const longest = forms.reduce((most, form) => Math.max(most, form.length), 1);
  const decoder = new TextDecoder();
  const found = new Set<string>();
  let text = "";
  for await (const chunk of content) {
    text = text.slice(-longest) + withoutLineBreaks(decoder.decode(chunk, { stream: true }));
    for (const form of forms) if (text.includes(form)) found.add(form);
  }
  return found;
}

function roll(hash: number, code: number): number {
  return ((hash << HASH_SHIFT) ^ code) & (HASH_SLOTS - 1);
}

function hashOfStart(text: string, length: number): number {
  let hash = 0;
  for (let at = 0; at < length; at++) hash = roll(hash, text.charCodeAt(at));
  return hash;
}

/** Where the last `count` characters of a text start, not counting line breaks. */
function offsetOf(text: string, count: number): number {
  let at = text.length;
  for (let left = count; left > 0; at--) {
    if (text[at - 1] !== "\n" && text[at - 1] !== "\r") left--;
  }
  return at;
}
