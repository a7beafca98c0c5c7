import assert from "node:assert/strict";
import { test } from "node:test";
import { balanceReport, Ledger, LedgerError, registerReport } from "../src/index.js";

function payment(date, description, account, amount) {
  return {
    date,
    description,
    postings: [
      { account, amount },
      { account: "bank", amount: -amount },
    ],
  };
}

function sample() {
  const ledger = new Ledger();
  ledger.post(payment("2024-03-05", "Tea", "costs:food", 450));
  ledger.post(payment("2024-03-01", "Rent", "costs:rent", 90000));
  return ledger;
}

test("sums an account and those below it", () => {
  assert.equal(sample().balance("costs"), 90450);
  assert.equal(sample().balance("costs", { until: "2024-03-01" }), 90000);
  assert.equal(sample().balance("cost"), 0);
});

test("refuses bad entries", () => {
  const good = payment("2024-02-29", "Tea", "costs", 1);
  const [first] = good.postings;
  for (const change of [
    { date: "2023-02-29" },
    { description: " " },
    { postings: [first, first] },
  ]) {
    assert.throws(() => new Ledger().post({ ...good, ...change }), LedgerError);
  }
});

test("reports balances", () => {
  assert.deepEqual(balanceReport(sample()).split("\n"), [
    "Account  Balance",
    "bank     -904.50",
    "costs     904.50",
    "  food      4.50",
    "  rent    900.00",
    "",
  ]);
});

test("reports an account's entries", () => {
  assert.deepEqual(registerReport(sample(), "costs").split("\n"), [
    "Date        Description  Amount  Balance",
    "2024-03-01  Rent         900.00   900.00",
    "2024-03-05  Tea            4.50   904.50",
    "",
  ]);
});
