import { MIN_SECRET_CHARACTERS, type Part, partsOf } from "./parts.ts";

const NOT_ASCII = /[\u0080-\uffff]/g;
/** With a few words beside it, a value of this length is cut by pytest. */
const CUT_FROM = 20;

/**
 * The ways in which programs commonly write a value and its parts out. None has a line break, since
 * text is searched with those left out: `base64` wraps its output, and a key has lines of its own.
 */
export function formsOf(value: string): string[] {
  return [...new Set(partsOf(value).flatMap(formsOfPart))];
}

export function formsOfPart({ text }: Part): string[] {
  const forms = [text, ...escapings(text), ...inPython(text), ...encodings(Buffer.from(text))].map(
    withoutLineBreaks,
  );
  return [...new Set(forms)].filter((form) => form.length >= MIN_SECRET_CHARACTERS);
}

export function withoutLineBreaks(text: string): string {
  return text.replace(/[\r\n]+/g, "");
}

function escapings(value: string): string[] {
  // Through a buffer, since half of a surrogate pair cannot be encoded.
  const component = encodeURIComponent(Buffer.from(value).toString());
  const strict = component.replace(
    /[!'()*]/g,
    (one) => `%${one.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  const urls = [
    component,
    strict,
    strict.replaceAll("%2F", "/"),
    strict.replaceAll("%20", "+"),
    new URLSearchParams({ value }).toString().slice("value=".length),
  ];
  const lowered = urls.map((url) => url.replace(/%../g, (code) => code.toLowerCase()));
  return [...urls, ...lowered, JSON.stringify(value).slice(1, -1)];
}

/** As `repr`, `ascii`, `json.dumps` and a `bytes` write it, and the ends that pytest keeps of it. */
function inPython(value: string): string[] {
  const hex = (one: string, digits: number): string =>
    one.charCodeAt(0).toString(16).padStart(digits, "0");
  const [asByte, asUnit] = [
    (one: string) => `\\x${hex(one, 2)}`,
    (one: string) => `\\u${hex(one, 4)}`,
  ];
  const plain = value.replaceAll("\\", "\\\\");
  const shown = value.includes('"') ? plain.replaceAll("'", "\\'") : plain;
  return [
    shown,
    shown.replace(NOT_ASCII, (one) => (one <= "\xff" ? asByte(one) : asUnit(one))),
    JSON.stringify(value).slice(1, -1).replace(NOT_ASCII, asUnit),
    Buffer.from(shown).toString("latin1").replace(NOT_ASCII, asByte),
    ...(shown.length >= CUT_FROM ? [`${shown.slice(0, 12)}...`, `...${shown.slice(-13)}`] : []),
  ];
}

/** Within a longer text, base64 depends on where the value starts, and its ends on what is near. */
function encodings(bytes: Buffer): string[] {
  const shifted = [0, 1, 2].flatMap((offset) => {
    const padded = Buffer.concat([Buffer.alloc(offset), bytes]);
    const [from, to] = [Math.ceil((offset * 4) / 3), Math.floor((padded.length * 4) / 3)];
    return [padded.toString("base64"), padded.toString("base64url")].map((text) =>
      text.slice(from, to),
    );
  });
  return [...shifted, bytes.toString("hex")];
}
