import type { Duplex } from "node:stream";

/** Joins two connections. Each direction ends by itself, and an error in either ends both. */
export function splice(one: Duplex, other: Duplex): void {
  const sever = (): void => {
    one.destroy();
    other.destroy();
  };
  one.on("error", sever).on("aborted", sever).pipe(other);
  other.on("error", sever).on("aborted", sever).pipe(one);
}
