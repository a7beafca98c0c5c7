import { checkAccount, isWithin } from "./accounts.js";
import { checkDate, compareDates } from "./dates.js";
import { LedgerError } from "./errors.js";
import { checkAmount, sum } from "./money.js";

export class Ledger {
  #entries = [];

  post({ date, description, postings }) {
    checkDate(date);
    if (!description?.trim()) throw new LedgerError("an entry needs a description");
    if (postings.length < 2) throw new LedgerError("an entry needs at least two postings");
    for (const { account, amount } of postings) {
      checkAccount(account);
      checkAmount(amount);
    }
    if (sum(postings.map((posting) => posting.amount)) !== 0) {
      throw new LedgerError("the postings do not balance");
    }
    const entry = Object.freeze({
      date,
      description,
      postings: Object.freeze(
        postings.map(({ account, amount }) => Object.freeze({ account, amount })),
      ),
    });
    this.#entries.push(entry);
    return entry;
  }

  entries() {
    return this.#entries.toSorted((a, b) => compareDates(a.date, b.date));
  }

  balance(account, { until } = {}) {
    return sum(
      this.#entries
        .filter((entry) => !until || entry.date <= until)
        .flatMap((entry) => entry.postings)
        .filter((posting) => isWithin(posting.account, account))
        .map((posting) => posting.amount),
    );
  }
}
