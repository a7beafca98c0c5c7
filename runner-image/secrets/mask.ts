import { stripVTControlCharacters } from "node:util";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { findCredentialsBy, maskCredentials } from "../../shared/secrets/credentials.ts";
import { startOfOpenKey } from "../../shared/secrets/private-keys.ts";
import type { Redactor, TextFilter } from "../../shared/secrets/redactor.ts";

// Mask a text whole, where it enters the runner. What a cut leaves of a secret is not recognised.

/** Longer than any credential that is one word. */
const WORD_CHARACTERS = 4000;
/** Some credentials are known only by the name before them. */
const CONTEXT_CHARACTERS = 200;
const ESCAPE_CHARACTERS = 200;
// biome-ignore lint/suspicious/noControlCharactersInRegex: an escape code starts with one
const OPEN_ESCAPE = /\u001B\S*$/;

/** A text without the beat's secrets, well-known credentials, or colour codes that may hide them. */
export function mask(text: string, redactor: Redactor): string {
  return redactor.redact(withoutCredentials(text));
}

/** For a program in the sandbox, which is not told the beat's secrets. */
export function withoutCredentials(text: string): string {
  const plain = stripVTControlCharacters(text);
  return maskCredentials(plain, findCredentialsBy(rules, plain));
}

/** Does to a stream what `mask` does to a text. */
export function maskingFilter(redactor: Redactor): TextFilter {
  return [escapeFilter(), credentialFilter(), redactor.filter()].reduce((first, second) => ({
    push: (chunk) => second.push(first.push(chunk)),
    end: () => second.push(first.end()) + second.end(),
  }));
}

function escapeFilter(): TextFilter {
  let held = "";
  return {
    push(chunk) {
      const text = held + chunk;
      held = OPEN_ESCAPE.exec(text.slice(-ESCAPE_CHARACTERS))?.[0] ?? "";
      return stripVTControlCharacters(text.slice(0, text.length - held.length));
    },
    end: () => stripVTControlCharacters(held),
  };
}

/** Holds back only the last word, and a private key until its end. */
function credentialFilter(): TextFilter {
  let context = "";
  let held = "";
  const release = (settled: number): string => {
    if (settled === 0) return "";
    const found = findCredentialsBy(rules, context + held).flatMap((one) => {
      const [start, end] = [Math.max(0, one.start - context.length), one.end - context.length];
      return end > 0 ? { ...one, start, end } : [];
    });
    const cut = found.reduceRight(
      (at, { start, end }) => (end > at ? Math.min(at, start) : at),
      settled,
    );
    const text = held.slice(0, cut);
    context = (context + text).slice(-CONTEXT_CHARACTERS);
    held = held.slice(cut);
    return maskCredentials(
      text,
      found.filter(({ start }) => start < cut),
    );
  };
  return {
    push(chunk) {
      held += chunk;
      return release(Math.min(startOfLastWord(held), startOfOpenKey(held)));
    },
    end: () => release(held.length),
  };
}

function startOfLastWord(text: string): number {
  const earliest = Math.max(0, text.length - WORD_CHARACTERS);
  let at = text.length;
  while (at > earliest && text.charAt(at - 1) > " ") at--;
  // The halves of a surrogate pair stay together.
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at;
}
