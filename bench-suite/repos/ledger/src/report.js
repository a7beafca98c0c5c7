import { isWithin } from "./accounts.js";
import { formatAmount, sum } from "./money.js";

export function balanceReport(ledger, { until } = {}) {
  const names = new Set();
  for (const { account } of ledger.entries().flatMap((entry) => entry.postings)) {
    const path = account.split(":");
    for (let depth = 1; depth <= path.length; depth++) names.add(path.slice(0, depth).join(" "));
  }
  const accounts = [...names].sort().map((name) => name.replaceAll(" ", ":"));
  const active = accounts.filter((account) => ledger.balance(account, { until }) !== 0);
  const lines = [["Account", "Balance"]];
  for (const account of accounts) {
    if (!active.some((other) => isWithin(other, account))) continue;
    const path = account.split(":");
    const label = "  ".repeat(path.length - 1) + path.at(-1);
    lines.push([label, formatAmount(ledger.balance(account, { until }))]);
  }
  const left = Math.max(...lines.map((line) => line[0].length));
  const right = Math.max(...lines.map((line) => line[1].length));
  return lines.map((line) => `${line[0].padEnd(left)}  ${line[1].padStart(right)}\n`).join("");
}

export function registerReport(ledger, account, { from, until } = {}) {
  const lines = [["Date", "Description", "Amount", "Balance"]];
  let balance = 0;
  for (const entry of ledger.entries()) {
    const own = entry.postings.filter((posting) => isWithin(posting.account, account));
    if (own.length === 0 || (until && entry.date > until)) continue;
    const amount = sum(own.map((posting) => posting.amount));
    balance += amount;
    if (from && entry.date < from) continue;
    let text = entry.description.replace(/\s+/g, " ");
    if (text.length > 24) text = `${text.slice(0, 21)}...`;
    lines.push([entry.date, text, formatAmount(amount), formatAmount(balance)]);
  }
  if (lines.length === 1) return "No entries.\n";
  const widths = lines[0].map((_, index) => Math.max(...lines.map((line) => line[index].length)));
  let report = "";
  for (const line of lines) {
    report += `${line[0].padEnd(widths[0])}  ${line[1].padEnd(widths[1])}  `;
    report += `${line[2].padStart(widths[2])}  ${line[3].padStart(widths[3])}\n`;
  }
  return report;
}
