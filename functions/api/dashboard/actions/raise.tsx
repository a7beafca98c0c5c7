import type { ComponentProps, ReactNode } from "react";
import type { Client } from "../../../../shared/protocol/client.ts";
import { wantedRaise } from "../../../../shared/protocol/holds.ts";
import { formatUsd } from "../../../../shared/protocol/money.ts";
import { raiseBudget } from "../../../../shared/protocol/subjects.ts";
import type { Hold, TaskView } from "../../../../shared/protocol/task.ts";
import { Field } from "../parts/field.tsx";
import { Action, type Answers } from "./action.tsx";

export function Dollars(props: ComponentProps<"input">): ReactNode {
  return <input type="number" inputMode="decimal" min="0" step="any" {...props} />;
}

interface RaiseProps {
  /** `org`, an employee, a goal or a task. */
  scope: string;
  beat?: boolean;
  suggestedUsd: number;
  /** Why, or how the cap stands. */
  detail: string;
  label?: string;
  look?: "primary";
}

export function Raise(props: RaiseProps): ReactNode {
  const { scope, beat, suggestedUsd, detail, label = "Raise budget", look } = props;
  async function raise(api: Client, { text }: Answers): Promise<string> {
    const usd = Number(text("usd"));
    const raised = await raiseBudget(api, scope, { usd, beat });
    const isStuck = "hold" in raised && raised.hold?.reason === "budget";
    return `The cap is now ${formatUsd(usd)}.${isStuck ? " The work is still held for money." : ""}`;
  }
  return (
    <Action
      label={label}
      look={look}
      title={beat ? `Raise the cap on each beat of ${scope}` : `Raise the budget of ${scope}`}
      confirm="Raise"
      run={raise}
    >
      <p className="muted">{detail} Work that the cap holds goes on at once.</p>
      <Field label="New cap" hint="in dollars, in all">
        <Dollars name="usd" defaultValue={suggestedUsd} required />
      </Field>
    </Action>
  );
}

/** Raises the cap that a hold names, if it names one. */
export function RaiseHeld({ hold, look }: { hold: Hold; look?: "primary" }): ReactNode {
  const wanted = wantedRaise(hold);
  if (wanted === undefined) return null;
  const { scope, usd, beat } = wanted;
  return <Raise scope={scope} beat={beat} suggestedUsd={usd} detail={hold.detail} look={look} />;
}

/** A goal can be held by a beat's cap, an employee's or the org's, which its own would not lift. */
export function RaiseGoal({
  goal: { id, hold, spentUsd, budgetUsd },
}: {
  goal: TaskView;
}): ReactNode {
  if (hold?.reason === "budget") return <RaiseHeld hold={hold} />;
  return <RaiseCap scope={id} spent={spentUsd} cap={budgetUsd} />;
}

type RaiseCapProps = Pick<RaiseProps, "scope" | "label"> & { spent: number; cap: number };

export function RaiseCap({ scope, spent, cap, label }: RaiseCapProps): ReactNode {
  const detail = `${formatUsd(spent)} of ${formatUsd(cap)} is spent.`;
  return <Raise scope={scope} suggestedUsd={Math.ceil(cap * 1.5)} detail={detail} label={label} />;
}
