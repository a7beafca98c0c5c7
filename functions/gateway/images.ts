import { imageDimensionsFromData } from "image-dimensions";

/** What a provider puts around an image. */
const FRAME_TOKENS = 100;

/** `patches` counts the squares of a given side that cover the image. */
type Rule = (patches: (side: number) => number) => number;

/** The dearest that each family documents, at any `detail`. The first matching rule applies. */
const RULES: [model: RegExp, tokens: Rule][] = [
  // A token for 28 pixels square, or on earlier models for 750 pixels. Larger images are shrunk.
  [/claude/, (patches) => Math.min(patches(28) * 1.05, 4784)],
  // A flat rate from Gemini 3 on. Before it, a rate for each tile, whose side is at least 256.
  [/gemini/, (patches) => Math.max(patches(256) * 258, 2240)],
  // Up to eight tiles, at a count that makes up for its low price.
  [/gpt-4o-mini/, () => 2833 + 8 * 5667],
  // Up to eight tiles; or 1,536 patches on the small models; or 30,000, past which it is refused.
  [
    /(^|[./])(gpt-\d|o\d)/,
    (patches) =>
      Math.max(
        85 + 8 * 170,
        Math.min(patches(32), 1536) * 2.46,
        Math.min(patches(32), 30_000) * 1.2,
      ),
  ],
];

/** For other models: finer patches than those above, no shrinking, and room for a flat rate. */
const UNLISTED: Rule = (patches) => Math.max(patches(16), 4784);

/** The most that an image can be billed as. Infinite if its size matters and cannot be read. */
export function imageTokens(model: string, base64: string): number {
  const size = imageDimensionsFromData(Buffer.from(base64, "base64"));
  const patches = (side: number): number =>
    size?.width && size.height
      ? Math.ceil(size.width / side) * Math.ceil(size.height / side)
      : Number.POSITIVE_INFINITY;
  const rule = RULES.find(([family]) => family.test(model))?.[1] ?? UNLISTED;
  return Math.ceil(rule(patches)) + FRAME_TOKENS;
}
