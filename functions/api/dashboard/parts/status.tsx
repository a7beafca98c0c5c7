import {
  Ban,
  Circle,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleX,
  GitPullRequest,
  LoaderCircle,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Status, TaskSummary } from "../../../../shared/protocol/task.ts";

export type Tone = "good" | "bad" | "warn" | "busy" | "idle";

const LOOKS: Record<Status, { tone: Tone; Icon: LucideIcon }> = {
  waiting: { tone: "idle", Icon: CircleDashed },
  ready: { tone: "idle", Icon: Circle },
  working: { tone: "busy", Icon: LoaderCircle },
  verifying: { tone: "busy", Icon: LoaderCircle },
  landing: { tone: "busy", Icon: LoaderCircle },
  held: { tone: "warn", Icon: CirclePause },
  in_review: { tone: "good", Icon: GitPullRequest },
  done: { tone: "good", Icon: CircleCheck },
  failed: { tone: "bad", Icon: CircleX },
  cancelled: { tone: "idle", Icon: Ban },
};

export function toneOf(status: Status): Tone {
  return LOOKS[status].tone;
}

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function StatusIcon({ status }: { status: Status }): ReactNode {
  const { tone, Icon } = LOOKS[status];
  return <Icon className={tone === "busy" ? "spin" : undefined} />;
}

export function StatusBadge({ status }: { status: Status }): ReactNode {
  return (
    <Badge tone={toneOf(status)}>
      <StatusIcon status={status} />
      {status.replace("_", " ")}
    </Badge>
  );
}

/** What a reader must know before trusting the work. */
export function Caveats({ task }: { task: TaskSummary }): ReactNode {
  return (
    <>
      {task.judgeOnly && <Badge tone="warn">judge only, no tests</Badge>}
      {task.trust !== "standard" && <Badge tone="warn">trust: {task.trust}</Badge>}
    </>
  );
}
