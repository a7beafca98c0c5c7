import { createHash } from "node:crypto";

/** The port of randomness, with every value following from the seed. */
export function seeded(seed) {
  let count = 0;
  const bytes = () => createHash("sha512").update(`${seed} ${count++}`).digest();
  return {
    fraction: () => bytes().readUInt32BE() / 2 ** 32,
    text: (length) => bytes().toString("hex").slice(0, length),
  };
}
