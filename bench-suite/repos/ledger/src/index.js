export { monthlyBudget } from "./budget.js";
export { LedgerError } from "./errors.js";
export { Ledger } from "./ledger.js";
export { allocate, formatAmount, parseAmount } from "./money.js";
export { balanceReport, registerReport } from "./report.js";
export { splitExpense, spreadExpense } from "./sharing.js";
