import { createHash, timingSafeEqual } from "node:crypto";

/** Compares secrets in a time that depends neither on where they differ, nor on whether their lengths do. */
export function sameSecret(a: string, b: string): boolean {
  return timingSafeEqual(hashOf(a), hashOf(b));
}

function hashOf(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
