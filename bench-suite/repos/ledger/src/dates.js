import { LedgerError } from "./errors.js";

export function checkDate(date) {
  const time = /^\d{4}-\d{2}-\d{2}$/.test(date) ? Date.parse(`${date}T00:00:00Z`) : Number.NaN;
  if (Number.isNaN(time) || new Date(time).toISOString().slice(0, 10) !== date) {
    throw new LedgerError(`not a date: ${date}`);
  }
}

export function addMonths(month, count) {
  checkDate(`${month}-01`);
  const [year, number] = month.split("-").map(Number);
  const index = year * 12 + number - 1 + count;
  return `${Math.floor(index / 12)}-${String((index % 12) + 1).padStart(2, "0")}`;
}

export function compareDates(a, b) {
  return Number(a > b) - Number(a < b);
}
