import { logEntry } from "../../shared/protocol/log-marks.ts";
import {
  clipAtWord,
  joinEnds,
  withoutFirstWord,
  withoutLastWord,
} from "../../shared/protocol/text.ts";
import { withoutCredentials } from "../secrets/mask.ts";
import { isNested, outline } from "./outline.ts";

// What an engine prints of its steps, for the log. The supervisor masks the beat's secrets only
// after these cuts, so none falls inside a word.

const ARGUMENT_CHARACTERS = 600;
const CALL_CHARACTERS = 2000;
const HEAD_CHARACTERS = 500;
const TAIL_CHARACTERS = 1500;
/** The first of these that a call has says what it is about, and needs no name. */
const SUBJECTS = ["command", "pattern", "path", "file_path", "url"];
const WORD = /^\S{1,60}$/;

/** The tool, its subject and its one-word arguments, and then each other argument on a line. */
export function showCall(tool: string, input: unknown): string {
  const fields = Object.entries(isNested(input) ? input : { input });
  const subject = SUBJECTS.flatMap((wanted) => fields.filter(([name]) => name === wanted))[0];
  const others = fields.filter((field) => field !== subject && outline(field[1] ?? "") !== "");
  const words = others.filter(([, value]) => !isNested(value) && WORD.test(String(value)));
  const heading = [
    tool,
    ...(subject ? [shorten(outline(subject[1]), ARGUMENT_CHARACTERS)] : []),
    ...words.map(([name, value]) => `${name}=${value}`),
  ];
  const lines = others
    .filter((field) => !words.includes(field))
    .map(([name, value]) => shorten(outline({ [name]: value }), ARGUMENT_CHARACTERS));
  return logEntry("call", shorten([heading.join(" "), ...lines].join("\n"), CALL_CHARACTERS));
}

export function showOutput(output: string, isError = false): string {
  const text = bothEnds(withoutCredentials(output).trimEnd());
  return logEntry(isError ? "error" : "result", text || "(no output)");
}

export function showText(text: string): string {
  return logEntry("text", text.trim());
}

function shorten(text: string, limit: number): string {
  return clipAtWord(withoutCredentials(text).trimEnd(), limit);
}

function bothEnds(text: string): string {
  if (text.length <= HEAD_CHARACTERS + TAIL_CHARACTERS) return text;
  const head = withoutLastWord(text.slice(0, HEAD_CHARACTERS));
  const tail = withoutFirstWord(text.slice(-TAIL_CHARACTERS));
  return joinEnds(head, text.length - head.length - tail.length, tail);
}
