import assert from "node:assert/strict";
import {
  formatAmount,
  Ledger,
  LedgerError,
  parseAmount,
  postForeign,
  RateTable,
} from "../src/index.js";

const refused = (action) => assert.throws(action, LedgerError);
const DAY = "2024-03-10";

for (const [amount, currency, text] of [
  [1500, "JPY", "1,500"],
  [0, "JPY", "0"],
  [-7, "JPY", "-7"],
  [-5, "KWD", "-0.005"],
  [1234567, "KWD", "1,234.567"],
  [1999, "GBP", "19.99"],
  [1999, undefined, "19.99"],
]) {
  assert.equal(formatAmount(amount, currency), text);
  assert.equal(parseAmount(text, currency), amount);
}
assert.equal(parseAmount("1.5", "KWD"), 1500);
refused(() => parseAmount("1.5", "JPY"));
refused(() => parseAmount("1.005"));
refused(() => parseAmount("1", "CHF"));
refused(() => formatAmount(1, "CHF"));

function table(from, to, rate) {
  const rates = new RateTable();
  rates.add({ date: "2024-03-01", from, to, rate });
  return rates;
}

for (const [amount, from, to, rate, result] of [
  [10000, "USD", "EUR", "0.9215", 9215],
  [1500, "JPY", "EUR", "0.0061", 915],
  [1000, "KWD", "JPY", "490", 490],
  [5, "USD", "EUR", "0.5", 2],
  [7, "USD", "EUR", "0.5", 4],
  [100, "USD", "EUR", "1.015", 102],
  [55, "USD", "EUR", "1.1", 60],
  [5, "USD", "EUR", "0.5000000000000000000001", 3],
  [9007199254740991, "USD", "EUR", "0.7", 6305039478318694],
]) {
  assert.equal(table(from, to, rate).convert(amount, from, to, DAY), result);
  assert.equal(table(from, to, rate).convert(-amount, from, to, DAY), -result);
}
assert.equal(table("EUR", "JPY", "160").convert(1500, "JPY", "EUR", DAY), 938);
assert.equal(
  table("EUR", "USD", "3").convert(9000000000000003, "USD", "EUR", DAY),
  3000000000000001,
);
assert.equal(new RateTable().convert(12, "JPY", "JPY", DAY), 12);
refused(() => new RateTable().convert(12, "CHF", "CHF", DAY));
refused(() => table("USD", "EUR", "2").convert(Number.MAX_SAFE_INTEGER, "USD", "EUR", DAY));
for (const rate of ["0", "0.00", "-1", "1e3", "", "1,5", 1.5])
  refused(() => table("USD", "EUR", rate));
refused(() => table("CHF", "EUR", "1"));

const rates = new RateTable();
refused(() => rates.add({ date: "2024-02-30", from: "USD", to: "EUR", rate: "1" }));
rates.add({ date: "2024-03-20", from: "USD", to: "EUR", rate: "3" });
rates.add({ date: "2024-03-20", from: "EUR", to: "USD", rate: "0.2" });
rates.add({ date: "2024-03-01", from: "USD", to: "EUR", rate: "2" });
rates.add({ date: "2024-03-10", from: "EUR", to: "USD", rate: "4" });
rates.add({ date: "2024-03-01", from: "JPY", to: "EUR", rate: "0.0061" });
assert.deepEqual(
  ["01", "09", "10", "19", "20"].map((day) => rates.convert(100, "USD", "EUR", `2024-03-${day}`)),
  [200, 200, 25, 25, 500],
);
refused(() => rates.convert(100, "USD", "EUR", "2024-02-29"));
refused(() => rates.convert(100, "USD", "JPY", DAY));

const ledger = new Ledger();
const taxi = { date: DAY, description: "Taxi", from: "bank", to: "travel", amount: 1500 };
assert.equal(
  postForeign(ledger, rates, { ...taxi, currency: "JPY" }).description,
  "Taxi (1,500 JPY)",
);
assert.equal(postForeign(ledger, rates, { ...taxi, currency: "EUR" }).description, "Taxi");
refused(() => postForeign(ledger, rates, { ...taxi, currency: "GBP" }));
assert.deepEqual([ledger.balance("travel"), ledger.balance("bank")], [2415, -2415]);
