import assert from "node:assert/strict";
import {
  allocate,
  Ledger,
  LedgerError,
  monthlyBudget,
  splitExpense,
  spreadExpense,
} from "../src/index.js";

// Adding zero makes -0 and 0 the same.
const same = (actual, expected) =>
  assert.deepEqual(
    actual.map((part) => part + 0),
    expected.map((part) => part + 0),
  );

function expected(amount, weights) {
  const total = weights.reduce((all, weight) => all + BigInt(weight), 0n);
  const exact = weights.map((weight) => BigInt(Math.abs(amount)) * BigInt(weight));
  const parts = exact.map((share) => Number(share / total));
  const lost = exact.map((share) => Number(share % total));
  let left = parts.reduce((rest, part) => rest - part, Math.abs(amount));
  for (; left > 0; left--) {
    const index = lost.indexOf(Math.max(...lost));
    parts[index] += 1;
    lost[index] = -1;
  }
  return parts.map((part) => part * Math.sign(amount));
}

same(allocate(10000, [1, 1, 1]), [3334, 3333, 3333]);
same(allocate(-5, [0, 1, 1]), [0, -3, -2]);
same(allocate(10, [1, 2, 4]), [1, 3, 6]);
assert.throws(() => allocate(10, [0, 0]), LedgerError);
assert.throws(() => allocate(10, [2, -1]), LedgerError);

const amounts = [0, 1, 2, 7, 14, 100, 101, 10000, 99999, 4503599627370497, Number.MAX_SAFE_INTEGER];
const signed = amounts.flatMap((amount) => [amount, 0 - amount]);
for (const amount of signed) {
  for (const weights of [[1], [1, 1, 1], [1, 4, 1], [4, 1, 7], [0, 3, 0, 3], [17, 5003, 999, 41]]) {
    same(allocate(amount, weights), expected(amount, weights));
  }
  const seasons = [1, 1, 2, 3, 5, 8, 8, 5, 3, 2, 1, 0];
  same(
    monthlyBudget(2024, amount, seasons).map((month) => month.amount),
    expected(amount, seasons),
  );

  const split = new Ledger();
  const shares = [2, 4, 1].map((weight, index) => ({ account: `team-${index}`, weight }));
  splitExpense(split, { date: "2024-01-09", description: "Lunch", from: "bank", amount, shares });
  same([split.balance("bank")], [-amount]);
  same(
    shares.map((share) => split.balance(share.account)),
    expected(amount, [2, 4, 1]),
  );

  const spread = new Ledger();
  spreadExpense(spread, {
    month: "2024-11",
    months: 7,
    description: "Cover",
    from: "prepaid",
    to: "costs",
    amount,
  });
  const parts = spread
    .entries()
    .map((entry) => entry.postings.find((posting) => posting.account === "costs").amount);
  same(parts, expected(amount, Array(7).fill(1)));
}
