import { LedgerError } from "./errors.js";

export function checkAccount(account) {
  if (typeof account !== "string" || !/^[a-z0-9-]+(:[a-z0-9-]+)*$/.test(account)) {
    throw new LedgerError(`not an account: ${account}`);
  }
}

/** Whether `account` is `parent` or below it. */
export function isWithin(account, parent) {
  return account === parent || account.startsWith(`${parent}:`);
}
