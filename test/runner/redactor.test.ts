import fc from "fast-check";
import { expect, it } from "vitest";
import { Redactor } from "../../runner-image/secrets/redactor.ts";

function knowing(...values) {
  const redactor = new Redactor();
  for (const value of values) redactor.add({ reference: "ref:env/KEY", value });
  return redactor;
}

function inChunks(redactor, text, cuts) {
  const filter = redactor.filter();
  const ends = [
    0,
    ...cuts.map((cut) => cut % (text.length + 1)).sort((a, b) => a - b),
    text.length,
  ];
  return (
    ends
      .slice(1)
      .map((end, at) => filter.push(text.slice(ends[at], end)))
      .join("") + filter.end()
  );
}

const SECRET = "p@ss w/rd+é(42)&more-of-it";
const base64 = (text) => Buffer.from(text).toString("base64");

it.each([
  ["as it is", `key=${SECRET}\nnext`, "key=***\nnext"],
  ["twice", `${SECRET} and ${SECRET}`, "*** and ***"],
  ["in a URL", `?key=${encodeURIComponent(SECRET)}&a`, "?key=***&a"],
  ["in a form", new URLSearchParams({ key: SECRET }).toString(), "key=***"],
  ["as base64", base64(SECRET), "***"],
  ["as hex", Buffer.from(SECRET).toString("hex"), "***"],
  ["cut short by the program", `${SECRET.slice(0, 18)}…`, "***…"],
  ["broken over lines", `a ${SECRET.slice(0, 9)}\r\n${SECRET.slice(9)} b`, "a ***\r\n b"],
  ["nowhere in honest text", "p@ss w/rd, and 😀\n", "p@ss w/rd, and 😀\n"],
])("removes a secret %s", (_, text, expected) => {
  expect(knowing(SECRET).redact(text)).toBe(expected);
});

it("removes the password of an address by itself, and leaves a very short value alone", () => {
  const redactor = knowing("postgres://app:hunter22@db/app", "yes");
  expect(redactor.redact("yes, hunter22 failed")).toBe("yes, *** failed");
});

it("finds a secret wherever base64 starts and wraps, and however the stream is cut", () => {
  const secret = fc.stringMatching(/^[a-zA-Z0-9/+ %"-]{12,60}$/);
  const around = fc.string({ maxLength: 90 });
  const property = fc.property(
    secret,
    around,
    around,
    fc.array(fc.nat()),
    (value, before, after, cuts) => {
      const redactor = knowing(value);
      const whole = before + value + after;
      const wrapped = base64(whole).replace(/.{76}/g, "$&\n");
      for (const text of [whole, wrapped, encodeURIComponent(whole)]) {
        expect(inChunks(redactor, text, cuts)).toBe(redactor.redact(text));
        expect(redactor.redact(text)).toContain("***");
      }
      expect(redactor.redact(whole)).not.toContain(value);
    },
  );
  fc.assert(property, { seed: 4 });
});
