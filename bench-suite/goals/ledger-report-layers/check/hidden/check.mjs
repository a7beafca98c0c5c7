import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as api from "../src/index.js";
import { balanceRows, registerRows } from "../src/report-data.js";
import { renderTable } from "../src/table.js";

const { balanceReport, Ledger, registerReport } = api;
assert.deepEqual(
  [api.balanceRows, api.registerRows, api.renderTable],
  [balanceRows, registerRows, renderTable],
);
assert.doesNotMatch(readFileSync("src/table.js", "utf8"), /^import\s/m);

const left = (title) => ({ title, align: "left" });
const right = (title) => ({ title, align: "right" });
const text = (...lines) => `${lines.join("\n")}\n`;
assert.equal(
  renderTable(
    [right("N"), left("Name")],
    [
      ["100", "a"],
      ["2", " longer"],
      ["3", ""],
    ],
  ),
  text("  N  Name", "100  a", "  2   longer", "  3"),
);
assert.equal(renderTable([left("A"), right("B")], []), "A  B\n");

const LONG = "Moved  to\nthe savings account at last";
const ledger = new Ledger();
for (const [date, description, to, from, amount] of [
  ["2024-03-05", LONG, "bank:savings", "bank:current", 123456],
  ["2024-03-01", "Exactly twenty-four long", "bank:current", "bank-loan", 500],
  ["2024-03-07", "Repaid", "bank-loan", "bank:current", 500],
]) {
  ledger.post({
    date,
    description,
    postings: [
      { account: to, amount },
      { account: from, amount: -amount },
    ],
  });
}

assert.deepEqual(balanceRows(ledger), [
  { account: "bank", depth: 0, balance: 0 },
  { account: "bank:current", depth: 1, balance: -123456 },
  { account: "bank:savings", depth: 1, balance: 123456 },
]);
assert.deepEqual(
  balanceRows(ledger, { until: "2024-03-01" }).map((row) => row.account),
  ["bank", "bank:current", "bank-loan"],
);
assert.deepEqual(registerRows(ledger, "bank", { from: "2024-03-05", until: "2024-03-05" }), [
  { date: "2024-03-05", description: LONG, amount: 0, balance: 500 },
]);
assert.deepEqual(registerRows(ledger, "cash"), []);

assert.equal(
  balanceReport(ledger, { until: "2024-03-05" }),
  text(
    "Account      Balance",
    "bank            5.00",
    "  current  -1,229.56",
    "  savings   1,234.56",
    "bank-loan      -5.00",
  ),
);
assert.equal(
  registerReport(ledger, "bank:current"),
  text(
    "Date        Description                  Amount    Balance",
    "2024-03-01  Exactly twenty-four long       5.00       5.00",
    "2024-03-05  Moved to the savings ...  -1,234.56  -1,229.56",
    "2024-03-07  Repaid                        -5.00  -1,234.56",
  ),
);
assert.equal(balanceReport(new Ledger()), "Account  Balance\n");
assert.equal(registerReport(ledger, "cash"), "No entries.\n");

let calls = 0;
function render(columns, rows) {
  calls += 1;
  return { columns: columns.map(({ title, align }) => ({ title, align })), rows };
}
assert.deepEqual(balanceReport(ledger, { until: "2024-03-01", render }), {
  columns: [left("Account"), right("Balance")],
  rows: [
    ["bank", "5.00"],
    ["  current", "5.00"],
    ["bank-loan", "-5.00"],
  ],
});
assert.deepEqual(registerReport(ledger, "bank:savings", { render }), {
  columns: [left("Date"), left("Description"), right("Amount"), right("Balance")],
  rows: [["2024-03-05", "Moved to the savings ...", "1,234.56", "1,234.56"]],
});
assert.equal(registerReport(ledger, "cash", { render }), "No entries.\n");
assert.equal(calls, 2);
