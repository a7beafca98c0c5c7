/** Each has failed once. A change to the product gives a seed another run, so each bug has a test of its own too. */
export const FAILED_SEEDS = [
  126, 285, 611, 700, 1077, 1948, 3797, 6614, 15265, 100998, 202075, 206361, 213523, 502421, 509261,
  623513, 803595, 805465, 902810, 1127632, 1131530, 1149485,
];
