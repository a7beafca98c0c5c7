import { Fragment, type ReactNode } from "react";
import { Link } from "wouter";
import { clip, firstLine } from "../../../../shared/protocol/text.ts";
import type { Held } from "../data/needs.ts";
import { routinePath, taskPath } from "../data/paths.ts";

const TITLE_CHARACTERS = 80;

/** Names each goal or routine that one hold stops, with the task if there is only one. */
export function HeldSubject({ held }: { held: Held[] }): ReactNode {
  const groups = Map.groupBy(held, (one) => ("routine" in one ? one.id : one.goal));
  return [...groups].map(([id, own], at) => (
    <Fragment key={id}>
      {at > 0 && ", "}
      <Subject held={own} />
    </Fragment>
  ));
}

function Subject({ held: [first, ...rest] }: { held: Held[] }): ReactNode {
  if (first === undefined) return null;
  if ("routine" in first)
    return (
      <Link href={routinePath(first.id)}>{clip(firstLine(first.intent), TITLE_CHARACTERS)}</Link>
    );
  const { id, goal, goalTitle = goal, label } = first;
  return (
    <>
      <Link href={taskPath(goal)}>{clip(goalTitle, TITLE_CHARACTERS)}</Link>
      {rest.length > 0 && (
        <>
          {" "}
          <span className="muted unbroken">({rest.length + 1} tasks)</span>
        </>
      )}
      {rest.length === 0 && id !== goal && (
        <span className="muted">
          {" "}
          (task <Link href={taskPath(id)}>{label}</Link>)
        </span>
      )}
    </>
  );
}
