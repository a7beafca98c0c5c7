import { LedgerError } from "./errors.js";

const AMOUNT = /^(-?)(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d+))?$/;

export function checkAmount(amount) {
  if (!Number.isSafeInteger(amount)) throw new LedgerError(`not an amount: ${amount}`);
}

export function parseAmount(text) {
  const match = AMOUNT.exec(text.trim());
  if (!match) throw new LedgerError(`not an amount: ${text}`);
  const [, sign, whole, fraction = ""] = match;
  if (fraction.length > 2) throw new LedgerError(`too many decimals: ${text}`);
  const amount = Number(whole.replaceAll(",", "") + fraction.padEnd(2, "0"));
  checkAmount(amount);
  return sign ? 0 - amount : amount;
}

export function formatAmount(amount) {
  checkAmount(amount);
  const digits = String(Math.abs(amount)).padStart(3, "0");
  const whole = digits.slice(0, -2).replace(/\B(?=(\d{3})+$)/g, ",");
  return `${amount < 0 ? "-" : ""}${whole}.${digits.slice(-2)}`;
}

export function sum(amounts) {
  return amounts.reduce((total, amount) => total + amount, 0);
}

export function allocate(amount, weights) {
  checkAmount(amount);
  const total = sum(weights);
  if (total === 0 || !weights.every((weight) => Number.isSafeInteger(weight) && weight >= 0)) {
    throw new LedgerError("weights must be whole numbers, zero or more, and not all zero");
  }
  return weights.map((weight) => Math.round((amount * weight) / total));
}
