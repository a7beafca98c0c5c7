import assert from "node:assert/strict";
import { test } from "node:test";
import { allocate, formatAmount, LedgerError, parseAmount } from "../src/index.js";

test("parses amounts", () => {
  assert.equal(parseAmount("-1,234.5"), -123450);
  assert.equal(parseAmount("19.99"), 1999);
  for (const text of ["", "1.234", "12,34", "ten"])
    assert.throws(() => parseAmount(text), LedgerError);
});

test("formats amounts", () => {
  assert.equal(formatAmount(-123450), "-1,234.50");
  assert.equal(formatAmount(5), "0.05");
});

test("allocates by weight", () => {
  assert.deepEqual(allocate(1000, [3, 0, 1]), [750, 0, 250]);
  assert.deepEqual(allocate(100, [1, 2]), [33, 67]);
  assert.throws(() => allocate(100, [0, 0]), LedgerError);
});
