import { plain } from "../../../../shared/protocol/escapes.ts";
import { LOG_MARKS, type LogMark, markOf } from "../../../../shared/protocol/log-marks.ts";

export interface Step {
  /** Its place in the log. */
  number: number;
  /** `output` is what a program printed before any mark. */
  kind: LogMark | "output";
  /** The rest of the line that has the mark. */
  heading: string;
  body: string;
  /** What a call gave, once it has ended. */
  result?: { text: string; isError: boolean };
}

export function parseLog(log: string): Step[] {
  const entries: { kind: Step["kind"]; lines: string[] }[] = [];
  for (const line of plain(log).trimEnd().split("\n")) {
    const mark = markOf(line);
    if (mark !== undefined)
      entries.push({ kind: mark, lines: [line.slice(LOG_MARKS[mark].length)] });
    else if (entries.length > 0) entries.at(-1)?.lines.push(line);
    else if (line !== "") entries.push({ kind: "output", lines: ["", line] });
  }
  const steps: Step[] = [];
  for (const { kind, lines } of entries) {
    const last = steps.at(-1);
    if ((kind === "result" || kind === "error") && last?.kind === "call" && !last.result) {
      last.result = { text: lines.join("\n"), isError: kind === "error" };
    } else {
      const [heading = "", ...rest] = lines;
      steps.push({ number: steps.length, kind, heading, body: rest.join("\n") });
    }
  }
  return steps;
}
