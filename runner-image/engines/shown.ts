import {
  clipAtWord,
  joinEnds,
  withoutFirstWord,
  withoutLastWord,
} from "../../shared/protocol/text.ts";
import { withoutCredentials } from "../secrets/mask.ts";

// What an engine prints of its tools, for the log. The supervisor masks the beat's secrets only
// after these cuts, so none falls inside a word.

const CALL_CHARACTERS = 300;
const HEAD_CHARACTERS = 500;
const TAIL_CHARACTERS = 1500;

export function showCall(call: string): string {
  return `> ${clipAtWord(withoutCredentials(call), CALL_CHARACTERS)}`;
}

export function showOutput(output: string): string {
  const text = withoutCredentials(output).trimEnd();
  if (text.length <= HEAD_CHARACTERS + TAIL_CHARACTERS) return text;
  const head = withoutLastWord(text.slice(0, HEAD_CHARACTERS));
  const tail = withoutFirstWord(text.slice(-TAIL_CHARACTERS));
  return joinEnds(head, text.length - head.length - tail.length, tail);
}
