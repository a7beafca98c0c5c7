import { addMonths } from "./dates.js";
import { LedgerError } from "./errors.js";
import { allocate } from "./money.js";

export function monthlyBudget(year, amount, weights = Array(12).fill(1)) {
  if (weights.length !== 12) throw new LedgerError("a budget needs twelve weights");
  return allocate(amount, weights).map((part, index) => ({
    month: addMonths(`${year}-01`, index),
    amount: part,
  }));
}
