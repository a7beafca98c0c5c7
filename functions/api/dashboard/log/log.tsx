import { ScrollText } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { useSearchParams } from "wouter";
import type { BeatView, TaskView } from "../../../../shared/protocol/task.ts";
import { Card } from "../parts/page.tsx";
import { EmptyCard, Loaded } from "../parts/states.tsx";
import { useBeats, useLabels } from "../task/history.ts";
import { dateTime } from "../task/moment.tsx";
import { OutcomeBadge, outcomeOf } from "../timeline/outcome.tsx";
import type { Step } from "./parse.ts";
import { useSteps } from "./read.ts";
import { Steps } from "./steps.tsx";

/** A reader who is this near the end is following it. */
const FOLLOWING_PX = 40;

export function LogTab({ task }: { task: TaskView }): ReactNode {
  return (
    <Loaded reading={useBeats(task)}>{(beats) => <Chooser task={task} beats={beats} />}</Loaded>
  );
}

function Chooser({ task, beats }: { task: TaskView; beats: BeatView[] }): ReactNode {
  const [params, setParams] = useSearchParams();
  const labelOf = useLabels(task);
  const chosen = beats.find(({ id }) => id === params.get("beat"));
  const beat = chosen ?? beats.findLast(({ outcome }) => outcome === undefined) ?? beats.at(-1);
  if (beat === undefined) {
    return <EmptyCard icon={ScrollText} title="No log yet" text="Its first beat has not begun." />;
  }
  const aside = (
    <>
      <OutcomeBadge beat={beat} />
      <select
        aria-label="Beat"
        value={chosen?.id ?? ""}
        onChange={({ target }) =>
          setParams(target.value ? { beat: target.value } : {}, { replace: true })
        }
      >
        <option value="">The latest beat</option>
        {beats.map((one) => (
          <option key={one.id} value={one.id}>
            {labelOf(one.task)}: {one.kind}, {outcomeOf(one)}, {dateTime(one.startedAt)}
          </option>
        ))}
      </select>
    </>
  );
  return (
    <Card title={`${labelOf(beat.task)}: ${beat.kind}`} aside={aside}>
      <Log key={beat.id} beat={beat} />
    </Card>
  );
}

function Log({ beat }: { beat: BeatView }): ReactNode {
  const { reading, steps } = useSteps(beat);
  return <Loaded reading={reading}>{() => <Screen steps={steps} isLive={!beat.outcome} />}</Loaded>;
}

function Screen({ steps, isLive }: { steps: Step[]; isLive: boolean }): ReactNode {
  const screen = useRef<HTMLElement>(null);
  const isFollowing = useRef(isLive);
  useLayoutEffect(() => {
    if (steps.length > 0 && isFollowing.current)
      screen.current?.scrollTo(0, screen.current.scrollHeight);
  }, [steps]);
  return (
    <section
      ref={screen}
      className="log"
      aria-label="Log"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isFollowing.current = scrollHeight - scrollTop - clientHeight < FOLLOWING_PX;
      }}
    >
      {steps.length > 0 ? (
        <Steps steps={steps} isLive={isLive} />
      ) : (
        <p className="muted">
          {isLive ? "Waiting for its first lines…" : "This beat left no log."}
        </p>
      )}
    </section>
  );
}
