export class LedgerError extends Error {
  name = "LedgerError";
}
