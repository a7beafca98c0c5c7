import { isCommon } from "./parts.ts";
import { findPrivateKeys } from "./private-keys.ts";
import { MARK } from "./redactor.ts";
import { type Hit, type Rules, runSecretlint } from "./secretlint.ts";

/** Something that is known for a secret by its shape. */
export interface Credential {
  /** Reads after "it holds". */
  kind: string;
  /** The credential itself, without any quoting or wrapping. */
  value: string;
  start: number;
  end: number;
}

/** What secretlint has no rule for. */
const MORE_RULES = {
  address: /\b(?:rediss?|amqps?):\/\/[^\s:@/]{0,200}:[^\s@/]{1,200}@[\w.-]+/g,
  anthropic: /\bsk-ant-(?:oat|ort|admin)\d\d-[\w-]{80,200}/g,
  downbeat: /\bdbt_[a-z\d]{10}_[a-z\d]{40}\b/g,
  google: /\bAIza[\w-]{35}(?![\w-])/g,
  openrouter: /\bsk-or-v1-[a-f\d]{64}\b/g,
  pypi: /\bpypi-AgEIcHlwaS5vcmc[\w-]{50,1000}/g,
  stripe: /\b[sr]k_live_[A-Za-z\d]{24,247}\b/g,
};
const PLACEHOLDER = /x{8}|0{12}|example|placeholder|[_-]your[_-]|^your[_-]|^\s|\$\{|[<>]|\*{3}/i;
const ADDRESS = /^([\w:+]+:\/\/[^:]*:)([^@]+)@([^/:?]+)/;
/** What docs and code write where a password goes: a label, a variable, or a join of strings. */
const NO_PASSWORD = [
  /^(\[.*\]|#?\{.*\}|["'].*["'])$/,
  /^(\$\(?[A-Z_][A-Z\d_]*\)?|%[A-Z_]+%|%(\(\w+\))?[sv])$/,
  /^pass(word)?\d{0,4}$/i,
];
/** This machine, a container beside it, or a name that is reserved for examples and tests. */
const NO_REAL_HOST =
  /^([^.]*|127\.[\d.]+|0\.0\.0\.0|host\.docker\.internal)$|(^|\.)(example(\.(com|org|net))?|test|invalid|localhost)$/i;

/** Loads the rules when they are first needed, which most commands never do. */
export async function findCredentials(text: string, path = ""): Promise<Credential[]> {
  const { rules } = await import("@secretlint/secretlint-rule-preset-recommend");
  return findCredentialsBy(rules, text, path);
}

/** In the order of the text. `path` is that of the file, if it is one. */
export function findCredentialsBy(rules: Rules, text: string, path = ""): Credential[] {
  // In JSON, the `n` of a line break would join the start of a token.
  const apart = text.replace(/\\[nrt]/g, "\\,");
  const more = Object.entries(MORE_RULES).flatMap(([service, pattern]) =>
    [...apart.matchAll(pattern)].map(({ 0: value, index }) => ({ service, value, start: index })),
  );
  const tokens = [...runSecretlint(rules, apart, path), ...more].flatMap(toCredential);
  return [...findPrivateKeys(text), ...tokens].sort((a, b) => a.start - b.start);
}

export function maskCredentials(text: string, found: Credential[]): string {
  let [masked, at] = ["", 0];
  for (const { start, end } of found) {
    if (start >= at) masked += text.slice(at, start) + MARK;
    at = Math.max(at, end);
  }
  return masked + text.slice(at);
}

/** Docs and tests are full of stand-ins. Of an address, only the password is secret. */
function toCredential({ service, value, start }: Hit): Credential[] {
  const [, before = "", password, host = ""] = ADDRESS.exec(value) ?? [];
  const secret = password ?? value;
  const isStandIn =
    password === undefined
      ? /^[a-z_-]+$/.test(value)
      : isCommon(password) ||
        NO_PASSWORD.some((form) => form.test(password)) ||
        NO_REAL_HOST.test(host);
  if (isStandIn || PLACEHOLDER.test(secret)) return [];
  const kind = password === undefined ? `a credential for ${service}` : "a password in an address";
  const from = start + before.length;
  return [{ kind, value: secret, start: from, end: from + secret.length }];
}
