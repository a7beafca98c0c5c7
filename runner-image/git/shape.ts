/** The share of control characters and invalid bytes that a text may have. */
const MAX_NOISE = 0.02;
const SAMPLE_BYTES = 1_000_000;
const LINE_FEED = 0x0a;

export interface Shape {
  lines: number;
  isText: boolean;
}

/** A file counts as text if its start reads as such once its NULs are removed. */
export async function shapeOf(content: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<Shape> {
  const sample: Buffer[] = [];
  let [bytes, breaks, last] = [0, 0, LINE_FEED];
  for await (const chunk of content) {
    if (bytes < SAMPLE_BYTES) sample.push(chunk);
    bytes += chunk.length;
    for (let at = 0; at < chunk.length; at++) if (chunk[at] === LINE_FEED) breaks++;
    last = chunk.at(-1) ?? last;
  }
  const text = Buffer.concat(sample).toString().replaceAll("\0", "");
  const noise = text.length - text.replace(/[^\P{Cc}\s]|\uFFFD/gu, "").length;
  const isText = bytes === 0 || noise < text.length * MAX_NOISE;
  return { lines: breaks + (last === LINE_FEED ? 0 : 1), isText };
}
