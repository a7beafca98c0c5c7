import type { Chunks } from "../../shared/secrets/redactor.ts";

const WINDOW_BYTES = 1_000_000;

/** A stretch of a file, with a character for each byte. Outside `from` and `to` it overlaps its neighbours. */
export interface Window {
  text: string;
  from: number;
  to: number;
}

/** For searching a file of any size. A match of up to `overlap` bytes is whole in the window where it starts. */
export async function* windowsOf(content: Chunks, overlap: number): AsyncIterable<Window> {
  let [text, from] = ["", 0];
  for await (const chunk of content) {
    text += Buffer.from(chunk).toString("latin1");
    while (text.length > from + WINDOW_BYTES + overlap) {
      const to = from + WINDOW_BYTES;
      yield { text: text.slice(0, to + overlap), from, to };
      [text, from] = [text.slice(to - overlap), overlap];
    }
  }
  yield { text, from, to: text.length };
}
