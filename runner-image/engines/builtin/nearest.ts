const MIN_LIKENESS = 0.5;
/** A long text is placed by this many of its lines, the longest. */
const MAX_ANCHORS = 12;
const COMPARED_CHARACTERS = 500;

/** Where in `lines` the run that is most like `wanted` starts, if any is much like it. */
export function findNearest(lines: string[], wanted: string[]): number | undefined {
  const anchors = wanted
    .map((line, offset) => ({ offset, pieces: [...trigramsOf(line)] }))
    .sort((a, b) => b.pieces.length - a.pieces.length)
    .slice(0, MAX_ANCHORS);
  const scores = new Float64Array(lines.length);
  for (const [at, line] of lines.entries()) {
    const own = trigramsOf(line);
    for (const { offset, pieces } of anchors) {
      if (offset > at) continue;
      const shared = pieces.filter((piece) => own.has(piece)).length;
      // Of two lines that hold as much of the text, the one with less besides is nearer.
      const besides = (own.size - shared) / (own.size + 1);
      scores[at - offset] = (scores[at - offset] ?? 0) + shared - besides / MAX_ANCHORS;
    }
  }
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  const most = anchors.reduce((sum, { pieces }) => sum + pieces.length, 0);
  // A line that is missing or added moves all that follow it, so a run may match by halves.
  const needed = (most * MIN_LIKENESS) / Math.min(2, wanted.length);
  return best > 0 && best >= needed ? scores.indexOf(best) : undefined;
}

function trigramsOf(line: string): Set<string> {
  const text = ` ${line.slice(0, COMPARED_CHARACTERS).replace(/\s+/g, "")} `;
  return new Set(Array.from({ length: text.length - 2 }, (_, at) => text.slice(at, at + 3)));
}
