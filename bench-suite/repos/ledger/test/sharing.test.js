import assert from "node:assert/strict";
import { test } from "node:test";
import { Ledger, monthlyBudget, splitExpense, spreadExpense } from "../src/index.js";

test("splits an expense", () => {
  const ledger = new Ledger();
  const shares = [
    { account: "sales", weight: 2 },
    { account: "support", weight: 1 },
  ];
  splitExpense(ledger, {
    date: "2024-01-09",
    description: "Lunch",
    from: "bank",
    amount: 9000,
    shares,
  });
  assert.equal(ledger.balance("sales"), 6000);
  assert.equal(ledger.balance("bank"), -9000);
});

test("spreads an expense over months", () => {
  const ledger = new Ledger();
  spreadExpense(ledger, {
    month: "2024-12",
    months: 2,
    description: "Insurance",
    from: "prepaid",
    to: "costs",
    amount: 5000,
  });
  assert.deepEqual(
    ledger.entries().map((entry) => entry.date),
    ["2024-12-01", "2025-01-01"],
  );
  assert.equal(ledger.balance("costs", { until: "2024-12-31" }), 2500);
});

test("makes a monthly budget", () => {
  assert.deepEqual(monthlyBudget(2024, 120000).at(-1), { month: "2024-12", amount: 10000 });
});
