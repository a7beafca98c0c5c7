import { addMonths } from "./dates.js";
import { LedgerError } from "./errors.js";
import { allocate, checkAmount, sum } from "./money.js";

export function splitExpense(ledger, { date, description, from, amount, shares }) {
  const weights = shares.map((share) => share.weight);
  const parts = allocate(amount, weights);
  const postings = shares.map(({ account }, index) => ({ account, amount: parts[index] }));
  postings.push({ account: from, amount: 0 - sum(parts) });
  return ledger.post({ date, description, postings });
}

export function spreadExpense(ledger, { month, months, description, from, to, amount }) {
  checkAmount(amount);
  if (!Number.isInteger(months) || months < 1) throw new LedgerError("months must be 1 or more");
  const parts = Array(months).fill(Math.round(amount / months));
  return parts.map((part, index) =>
    ledger.post({
      date: `${addMonths(month, index)}-01`,
      description: `${description} (${index + 1}/${months})`,
      postings: [
        { account: to, amount: part },
        { account: from, amount: 0 - part },
      ],
    }),
  );
}
