import assert from "node:assert/strict";
import { categorize, importStatement, Ledger, LedgerError, parseCsv } from "../src/index.js";

assert.deepEqual(parseCsv(""), []);
assert.deepEqual(parseCsv("\uFEFFa, b \r\n\r\n,\nc,"), [
  ["a", " b "],
  ["", ""],
  ["c", ""],
]);
assert.deepEqual(parseCsv('"a,b","say ""hi""","x\r\n\ny"\r\n'), [["a,b", 'say "hi"', "x\r\n\ny"]]);
assert.deepEqual(parseCsv('a\n""\nb\n'), [["a"], [""], ["b"]]);
assert.throws(() => parseCsv('a,"b\nc'), LedgerError);
assert.throws(() => parseCsv('a,"b""'), LedgerError);

const rules = [
  { contains: "Rent", account: "costs:rent" },
  { contains: "car rent", account: "costs:travel" },
  { contains: "cafe", account: "costs:food" },
  { contains: "a.c (", account: "costs:repairs" },
];
assert.equal(categorize("CAR RENTAL", rules), "costs:travel");
assert.equal(categorize("cafe rent", rules), "costs:rent");
assert.equal(categorize("A.C (office)", rules), "costs:repairs");
assert.equal(categorize("abc (office)", rules), "uncategorized");

const options = { account: "assets:bank", rules };
const HEAD = "Date,Description,Amount\n";
const COFFEE = "2024-03-02,Cafe,-4.35\n";
const run = (ledger, text, given = options) => {
  const { imported, skipped } = importStatement(ledger, text, given);
  return [imported, skipped];
};

const ledger = new Ledger();
assert.deepEqual(
  run(ledger, 'AMOUNT,Ref, date ,Description\r\n"-1,900.10",7, 2024-03-01 ," Rent, March "\r\n'),
  [1, 0],
);
assert.equal(ledger.entries()[0].description, "Rent, March");
assert.equal(ledger.balance("costs:rent"), 190010);
assert.equal(ledger.balance("assets:bank"), -190010);
assert.deepEqual(run(ledger, HEAD), [0, 0]);
assert.deepEqual(run(ledger, HEAD + COFFEE.repeat(2)), [2, 0]);
assert.deepEqual(run(ledger, HEAD + COFFEE.repeat(3)), [1, 2]);
assert.deepEqual(run(ledger, HEAD + COFFEE, { account: "assets:bank" }), [0, 1]);
assert.deepEqual(run(ledger, `${HEAD}2024-03-02,Cafe,4.35`), [1, 0]);
assert.deepEqual(run(ledger, HEAD + COFFEE, { account: "assets" }), [1, 0]);
assert.equal(ledger.balance("costs:food"), 870);
assert.equal(ledger.balance("uncategorized"), 435);

const typed = new Ledger();
typed.post({
  date: "2024-03-02",
  description: "Cafe",
  postings: [
    { account: "tips", amount: 35 },
    { account: "food", amount: 400 },
    { account: "assets:bank", amount: -435 },
  ],
});
assert.deepEqual(run(typed, HEAD + COFFEE), [0, 1]);

const strict = { ...options, rules: [{ contains: "odd", account: "Not An Account" }] };
for (const row of [
  "2024-02-30,Tea,1.00",
  "2024-03-03,Tea,1.005",
  "2024-03-03, ,1.00",
  "2024-03-03,Tea",
  "2024-03-03,Tea,1,000.00",
  "2024-03-03,Odd,1.00",
]) {
  const empty = new Ledger();
  const text = `${HEAD}\n2024-03-01,"Two\nlines",1.00\n${row}\nbad,bad,bad\n`;
  assert.throws(
    () => run(empty, text, strict),
    (error) => error instanceof LedgerError && error.message.startsWith("row 3:"),
    row,
  );
  assert.equal(empty.entries().length, 0, row);
}
assert.throws(() => run(new Ledger(), "Date,Amount\n"), LedgerError);
