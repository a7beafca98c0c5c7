import { ChevronRight } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { clip } from "../../../../shared/protocol/text.ts";
import { Badge } from "../parts/status.tsx";
import { type Comment, placeOf } from "./comment.tsx";
import type { FileDiff, Line } from "./parse.ts";

/** A browser that is given much more than these at once stops answering. */
const AT_ONCE = { lines: 1000, characters: 2000 };
const SIGNS = { added: "+", removed: "−", same: " ", note: " " };

interface FileProps {
  file: FileDiff;
  comment?: Comment;
}

export function File({
  file,
  comment,
  startsOpen,
}: FileProps & { startsOpen: boolean }): ReactNode {
  const { path, remarks, lines, isCut } = file;
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details
      className="card file"
      open={isOpen}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>
        <ChevronRight />
        <code>{path}</code>
        {remarks.map((remark) => (
          <Badge key={remark} tone="idle">
            {remark}
          </Badge>
        ))}
        {isCut && <Badge tone="warn">cut</Badge>}
        <Tally lines={lines} />
      </summary>
      {isOpen && lines.length > 0 && <Lines file={file} comment={comment} />}
    </details>
  );
}

function Lines({ file: { path, lines }, comment }: FileProps): ReactNode {
  const [count, setCount] = useState(AT_ONCE.lines);
  // A file is one stop for the Tab key, and the arrow keys move within it.
  const [stop, setStop] = useState(lines.findIndex(({ kind }) => kind !== "note"));
  const left = lines.length - count;
  return (
    <>
      <div className="lines">
        {lines.slice(0, count).map((line, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a line is known by its place
          <div key={at} className={line.kind}>
            <span aria-hidden="true">{line.before}</span>
            <span aria-hidden="true">{line.after}</span>
            <span>{SIGNS[line.kind]}</span>
            <Code text={line.text} />
            {comment && line.kind !== "note" && (
              <button
                type="button"
                className="number"
                aria-label={`Comment on ${placeOf(path, line)}`}
                aria-haspopup="dialog"
                tabIndex={at === stop ? 0 : -1}
                onFocus={() => setStop(at)}
                onKeyDown={moveFocus}
                onClick={() => comment(path, line)}
              />
            )}
          </div>
        ))}
      </div>
      {left > 0 && (
        <button type="button" className="link" onClick={() => setCount(count + AT_ONCE.lines)}>
          Show {Math.min(left, AT_ONCE.lines)} more of {left} lines
        </button>
      )}
    </>
  );
}

function moveFocus(event: KeyboardEvent<HTMLButtonElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step === undefined) return;
  event.preventDefault();
  const { currentTarget: button } = event;
  const all = [...(button.closest(".lines")?.querySelectorAll<HTMLElement>(".number") ?? [])];
  all[all.indexOf(button) + step]?.focus();
}

function Code({ text }: { text: string }): ReactNode {
  const [count, setCount] = useState(AT_ONCE.characters);
  return (
    <code>
      {clip(text, count)}
      {text.length > count && (
        <button type="button" className="link" onClick={() => setCount(count * 4)}>
          Show more of this line's {text.length} characters
        </button>
      )}
    </code>
  );
}

export function Tally({ lines }: { lines: Line[] }): ReactNode {
  const count = (wanted: Line["kind"]): number =>
    lines.filter(({ kind }) => kind === wanted).length;
  if (lines.every(({ kind }) => kind === "note")) return null;
  return (
    <span className="tally">
      <span className="good">+{count("added")}</span>{" "}
      <span className="bad">−{count("removed")}</span>
    </span>
  );
}
