const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";

/** All chance in a run comes from here. It is the kernel's `Random` port too. */
export class Random {
  constructor(seed) {
    this.state = Math.imul(seed, 0x9e3779b1) ^ 0x5bd1e995;
  }

  /** Mulberry32. */
  fraction() {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  chance(probability) {
    return this.fraction() < probability;
  }

  /** A whole number, with both ends included. */
  between(least, most) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  text(length) {
    let text = "";
    while (text.length < length) text += this.pick(ALPHABET);
    return text;
  }
}
