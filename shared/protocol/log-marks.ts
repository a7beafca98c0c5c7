/** How each entry of a beat's log starts. An entry runs until the next line that has a mark. */
export const LOG_MARKS = {
  /** A line of the supervisor's own. */
  note: "[downbeat] ",
  /** What the agent says between its calls. */
  text: ":: ",
  call: ">> ",
  /** What the call before it gave. */
  result: "<< ",
  error: "!! ",
} as const;
export type LogMark = keyof typeof LOG_MARKS;

const MARKS = Object.keys(LOG_MARKS) as LogMark[];

export function markOf(line: string): LogMark | undefined {
  return MARKS.find((mark) => line.startsWith(LOG_MARKS[mark]));
}

/** A later line that would pass for the start of an entry is indented. */
export function logEntry(mark: LogMark, text: string): string {
  const lines = text.split("\n").map((line, at) => (at > 0 && markOf(line) ? ` ${line}` : line));
  return LOG_MARKS[mark] + lines.join("\n");
}
