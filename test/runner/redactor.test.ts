import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Redactor } from "../../shared/secrets/redactor.ts";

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

// As Python 3.11 and pytest 9 print these.
it.each([
  [
    "0123456789abcdefghijklmnopqrstuv",
    "assert '0123456789ab...jklmnopqrstuv' == 'x'",
    "assert '***' == 'x'",
  ],
  [`4&3's "x"\\y`, String.raw`{'PW': '4&3\'s "x"\\y'}`, "{'PW': '***'}"],
  ["pä55€wd", String.raw`'p\xe455\u20acwd' b'p\xc3\xa455\xe2\x82\xacwd'`, "'***' b'***'"],
  ["pä55€wd", String.raw`"p\u00e455\u20acwd"`, '"***"'],
])("removes %s as Python prints it", (secret, text, expected) => {
  expect(knowing(secret).redact(text)).toBe(expected);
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

describe("the parts of a secret", () => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const pem = privateKey.export({ type: "pkcs8", format: "pem" });
  const fields = {
    type: "service_account",
    project_id: "my-project-123456",
    private_key: pem,
    token_uri: "https://oauth2.example.test/token",
  };
  const account = JSON.stringify(fields, null, 2);
  const accountLine = (name) => account.split("\n").find((line) => line.includes(name));
  const isWithheld = async (value, text) =>
    (await knowing(value).findIn([Buffer.from(text)], () => [])) !== undefined;

  it.each([
    ["a decoded password", "mysql://app:S3cr%40t%21pw@db/app", "S3cr@t!pw"],
    ["a password that cannot be decoded", "mysql://app:100%sure@db/app", "100%sure"],
    ["a token for a user name", "https://tok3n9f8e7d@host.test", "tok3n9f8e7d"],
    ["a token before a filler", "https://9f8e7d6c5b4a39281706:x@h.test", "9f8e7d6c5b4a39281706"],
    ["a password in a query", "jdbc:postgresql://db/app?password=hunter22", "hunter22"],
    ["a common password in its place", "postgres://app:postgres@db", "pg://me:postgres@other"],
    [
      "a long password of words",
      "pg://a:correct-horse-battery-staple@db",
      "correct-horse-battery-staple",
    ],
    ["the key's line of a JSON file", account, accountLine("private_key")],
    ["one line of that key", account, pem.split("\n")[2]],
    ["a field of JSON on one line", '{"user":"app","password":"hunter22"}', "hunter22"],
    ["a value among settings", "[default]\r\nregion = eu\r\napi_key = hunter22\r\n", "hunter22"],
    ["an address among settings", "A=1\nDB=mysql://app:hunter22@db\n", "hunter22"],
  ])("include %s", async (_, value, text) => {
    expect(await isWithheld(value, `x ${text} y`)).toBe(true);
    expect(knowing(value).redact(text)).toContain("***");
  });

  it.each([
    ["postgres://app:postgres@db", 'import postgres from "postgres"'],
    ["postgres://app:12345678@db", "const id = 12345678"],
    ["postgres://postgres@db", "psql -U postgres"],
    ["https://oauth2:hunter22@host.test", "import oauth2"],
    ['{"password":"postgres"}', "psql -U postgres"],
  ])("of %s do not include a common word", async (value, text) => {
    expect([await isWithheld(value, text), knowing(value).redact(text)]).toEqual([false, text]);
  });

  it.each([...["type", "project_id", "token_uri"].map(accountLine), pem.split("\n")[0]])(
    "do not include the boilerplate %s",
    async (line) => {
      expect(await isWithheld(account, line)).toBe(false);
    },
  );
});

it("holds back few of the blank lines in a secret, and still finds it", () => {
  const filter = knowing(SECRET).filter();
  const chunks = [SECRET.slice(0, 9), ...Array(20).fill("\n".repeat(10_000)), SECRET.slice(9)];
  const text = chunks.map((chunk) => filter.push(chunk)).join("") + filter.end();
  expect([text.trim(), text.length]).toEqual(["***", 1003]);
});
