import type { ReactNode } from "react";
import type { Client } from "../../../../shared/protocol/client.ts";
import type { Hold } from "../../../../shared/protocol/task.ts";
import { Check, Field } from "../parts/field.tsx";
import { Action, type Answers } from "./action.tsx";
import { RaiseHeld } from "./raise.tsx";

export function Cancel({ id }: { id: string }): ReactNode {
  async function cancel(api: Client): Promise<string> {
    const { status } = await api.cancel({ params: { id } });
    return status === "cancelled"
      ? `${id} was cancelled.`
      : `${id} is already being pushed, so the cancel waits.`;
  }
  return (
    <Action label="Cancel" look="danger" title={`Cancel ${id}?`} confirm="Cancel it" run={cancel}>
      <p className="muted">
        Its runners stop, and so do the tasks below it and those that depend on it. Pushed work is
        kept, and a retry reopens it.
      </p>
    </Action>
  );
}

/** A hold may offer to waive something. The waiver starts unticked. */
export function Retry({ id, hold }: { id: string; hold?: Hold }): ReactNode {
  const scenario = /--drop-scenario (\S+)/.exec(hold?.next ?? "")?.[1];
  const isQuestion = hold?.reason === "needs_human";
  async function retry(api: Client, { text }: Answers): Promise<string> {
    const body = {
      note: text("note"),
      acceptRedBaseline: text("red") !== undefined,
      publish: text("publish") !== undefined,
      dropScenario: text("drop") && scenario,
    };
    await api.retry({ params: { id }, body });
    return `${id} goes on.`;
  }
  const verb = isQuestion ? "Answer" : "Retry";
  return (
    <Action label={verb} look="primary" title={`${verb} ${id}`} confirm={verb} run={retry}>
      <Field label={isQuestion ? "Your answer" : "Note"} hint="shown in its next brief">
        <textarea name="note" rows={3} required={isQuestion} />
      </Field>
      {hold?.reason === "baseline" && (
        <Check name="red" label="Go on although the base commit is red" />
      )}
      {hold?.next.endsWith("--publish") && (
        <Check name="publish" label="Publish a branch, in place of merging" />
      )}
      {scenario && <Check name="drop" label={`Drop hidden scenario ${scenario}`} />}
    </Action>
  );
}

/** The button that does what the hold's command does, if there is one. */
export function ClearHold({ hold }: { hold: Hold }): ReactNode {
  const [, retried] = /^downbeat retry (\S+)/.exec(hold.next) ?? [];
  if (retried !== undefined) return <Retry id={retried} hold={hold} />;
  return <RaiseHeld hold={hold} look="primary" />;
}
