import fc from "fast-check";

const SCALE = Number(process.env.FUZZ_SCALE ?? 1);
export const SEED = Number(process.env.FUZZ_SEED ?? 1);

/** The options of a property that CI tries `count` times. FUZZ_SCALE multiplies that. */
export const runs = (count) => ({ seed: SEED, numRuns: Math.ceil(count * SCALE) });

const ODD_WORDS = [
  ...["", " ", "\n", "\t", "\0", "a\0b", "\ud800", "\uFEFF", "\u00A0", "é", "🎼", "\u{10FFFF}"],
  ...["__proto__", "constructor", "toString", "refused", "null", "undefined", "org", "people"],
  ...["-1", "0", "1e309", "NaN", "9".repeat(30), "-", "_", "#", "%", "%E0", "..", "a/b", "\\"],
  ...["*", "(", "[", "{", "{{", "$&", '"', "'", ":", "@", "---", "&a [*a]", "!!binary", "? x"],
];
const ODD_NUMBERS = [0, -1, 0.5, 1e-7, 1e-320, 2 ** 31, 2 ** 53 - 1, 1e21, 1e308, -1e308];

/** Stand-ins for JSON that `JSON.stringify` cannot make. */
const ONLY_AS_TEXT = {
  "<infinite>": "1e999",
  "<prototype>": '{"__proto__":{"intent":"x"}}',
  "<lists>": `${"[".repeat(20_000)}${"]".repeat(20_000)}`,
  "<objects>": `${'{"a":'.repeat(20_000)}1${"}".repeat(20_000)}`,
};

export const oddText = fc.oneof(
  { weight: 5, arbitrary: fc.constantFrom(...ODD_WORDS) },
  fc.string(),
  fc.string({ unit: "binary" }),
  fc
    .tuple(fc.constantFrom("x", "界", "\0", " ", "["), fc.constantFrom(200, 1100, 5000))
    .map(([unit, count]) => unit.repeat(count)),
);

export const oddNumber = fc.constantFrom(...ODD_NUMBERS);

export const oddValue = fc.oneof(
  { weight: 3, arbitrary: oddText },
  oddNumber,
  fc.constantFrom(null, true, [], {}, [[]], [null], { toString: 1 }, { refused: "invalid" }),
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(...Object.keys(ONLY_AS_TEXT)),
);

function asJson(value) {
  return JSON.stringify(value).replace(/"(<\w+>)"/g, (whole, key) => ONLY_AS_TEXT[key] ?? whole);
}

/** What a header can carry. */
export const oddHeader = oddText.map((text) => text.replace(/[^\x20-\x7e\xa0-\xff]/g, "ÿ"));

export function mostly(usual, rare, weight = 4) {
  return fc.oneof({ weight, arbitrary: usual }, rare);
}

/** The same values, with one place replaced, removed or added. */
export function spoilt(values) {
  const way = fc.array(fc.nat(), { minLength: 1, maxLength: 6 });
  return fc
    .tuple(values, way, fc.option(oddValue, { nil: undefined }), fc.option(oddText, { freq: 2 }))
    .map(([value, steps, other, key]) => replace(value, steps, other, steps[0] % 3 ? null : key));
}

function replace(value, [step, ...rest], other, newKey) {
  if (step === undefined || value === null || typeof value !== "object") return other;
  const keys = Object.keys(value);
  const key = (rest.length === 0 ? newKey : null) ?? keys[step % keys.length] ?? "0";
  const inner = replace(Object.hasOwn(value, key) ? value[key] : null, rest, other, newKey);
  if (!Array.isArray(value)) return { ...value, [key]: inner };
  return value.toSpliced(step % (value.length + 1), 1, inner);
}

/** These texts, each with up to three stretches cut out or typed over. */
export function mistyped(...texts) {
  const edit = fc.tuple(fc.nat(), fc.constantFrom(0, 0, 1, 3, 20, 1e6), oddText);
  const apply = (text, [place, length, typed]) => {
    const at = place % (text.length + 1);
    return text.slice(0, at) + typed + text.slice(at + length);
  };
  return fc
    .tuple(fc.constantFrom(...texts), fc.array(edit, { maxLength: 3 }))
    .map(([text, edits]) => edits.reduce(apply, text));
}

/** JSON of these values, of what is nearly one, and text that is nothing like it. */
export function jsonLike(values) {
  const near = fc.oneof({ weight: 3, arbitrary: values }, { weight: 2, arbitrary: spoilt(values) });
  return mostly(near.map(asJson), fc.oneof(oddText, oddValue.map(asJson)), 8);
}
