import fc from "fast-check";
import { z } from "zod";
import { mostly, oddNumber, oddText, oddValue } from "./garbage.ts";

const FORMATS = {
  "date-time": ["2026-12-25T00:00:00Z", "0000-01-01T00:00:00Z", "9999-12-31T23:59:59Z"],
  uri: ["http://127.0.0.1:1", "https://example.invalid/a?b#c"],
};

export const jsonSchemaOf = (schema) =>
  z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });

/**
 * Values that fit a JSON schema, often at its edges. `hints` has likely values by a field's name,
 * since a made-up id would never get past a look-up. References are followed from `root`.
 */
export function fromSchema(schema, { root = schema, hints = {} } = {}, name = "") {
  const inner = (part, key = name) => fromSchema(part, { root, hints }, key);
  if (schema.$ref) return inner(follow(root, schema.$ref));
  if ("const" in schema) return fc.constant(schema.const);
  if (schema.enum) return fc.constantFrom(...schema.enum);
  const options = schema.anyOf ?? schema.oneOf ?? schema.allOf?.slice(0, 1);
  if (options && !schema.type) return fc.oneof(...options.map((option) => inner(option)));
  if (Array.isArray(schema.type))
    return fc.oneof(...schema.type.map((type) => inner({ ...schema, type })));
  const kinds = {
    null: () => fc.constant(null),
    boolean: () => fc.boolean(),
    integer: () => numbers(schema),
    number: () => numbers(schema),
    string: () => texts(schema, Object.hasOwn(hints, name) ? hints[name] : undefined),
    array: () => lists(schema, inner),
    object: () => objects(schema, inner),
  };
  return kinds[schema.type]?.() ?? oddValue;
}

function follow(root, reference) {
  const steps = reference.split("/").slice(1);
  return steps.reduce((node, step) => node[step], root);
}

function numbers({ type, minimum, maximum, exclusiveMinimum, exclusiveMaximum }) {
  const fits = (value) =>
    !(value < minimum || value > maximum) &&
    !(value <= exclusiveMinimum || value >= exclusiveMaximum) &&
    (type === "number" || Number.isSafeInteger(value));
  const edges = [1, 2, 0, 30, 0.75, 1e-9, 1e308, minimum, maximum, exclusiveMaximum - 1];
  return mostly(fc.constantFrom(...edges.filter(Number.isFinite).filter(fits)), oddNumber, 20);
}

function texts({ pattern, format, minLength = 1, maxLength = 2000 }, hinted) {
  const likely = hinted ?? FORMATS[format];
  if (likely) return mostly(fc.constantFrom(...likely), oddText, 12);
  const longest = ["x", "界", "\0"].map((unit) => unit.repeat(Math.min(maxLength, 20_000)));
  const words = ["word", "Two words", "constructor", "v1", "X_Y", "ref:env/KEY", "AAAA"];
  const fits = (text) =>
    text.length >= minLength && text.length <= maxLength && new RegExp(pattern ?? "").test(text);
  const usual = [...words, "x".repeat(minLength), "b".repeat(40)].filter(fits);
  const edges = fc.oneof(oddText, fc.constantFrom(...longest));
  return usual.length === 0 ? edges : mostly(fc.constantFrom(...usual), edges, pattern ? 12 : 3);
}

function lists({ items = {}, minItems = 0, maxItems = 2 }, inner) {
  const maxLength = Math.max(minItems, Math.min(maxItems, 2));
  return fc.array(inner(items), { minLength: minItems, maxLength });
}

function objects({ properties, required = [], propertyNames, additionalProperties }, inner) {
  if (properties === undefined) {
    const values = additionalProperties instanceof Object ? additionalProperties : {};
    return fc.dictionary(inner({ type: "string", ...propertyNames }), inner(values, ""), {
      maxKeys: 2,
    });
  }
  // About two optional fields at a time, since one bad field hides what the others would do.
  const rarity = Math.max(1, Math.floor((Object.keys(properties).length - required.length) / 2));
  const fields = Object.entries(properties).map(([key, part]) => [
    key,
    required.includes(key)
      ? inner(part, key)
      : mostly(fc.constant(undefined), inner(part, key), rarity),
  ]);
  return fc
    .record(Object.fromEntries(fields))
    .map((all) => Object.fromEntries(Object.entries(all).filter(([, one]) => one !== undefined)));
}
