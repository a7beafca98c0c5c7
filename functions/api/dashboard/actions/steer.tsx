import type { ReactNode } from "react";
import type { Client } from "../../../../shared/protocol/client.ts";
import type { Hold } from "../../../../shared/protocol/task.ts";
import { sendMessage } from "../conversation/send.ts";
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
  return (
    <Action label="Retry" look="primary" title={`Retry ${id}`} confirm="Retry" run={retry}>
      <Field label="Note" hint="sent as a message">
        <textarea name="note" rows={3} />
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

/** It answers the question that it shows, or is refused. */
function Answer({ id, hold: { detail, question } }: { id: string; hold: Hold }): ReactNode {
  const answer = (api: Client, { text, idempotencyKey: key }: Answers): Promise<string> =>
    sendMessage(api, id, { text: text("answer") ?? "", question }, { key });
  return (
    <Action label="Answer" look="primary" title={`Answer ${id}`} confirm="Answer" run={answer}>
      <blockquote>{detail}</blockquote>
      <Field label="Your answer">
        <textarea name="answer" rows={3} required />
      </Field>
    </Action>
  );
}

/** The button that does what the hold's command does, if there is one. */
export function ClearHold({ hold }: { hold: Hold }): ReactNode {
  const [, id] = /^downbeat (?:retry|tell) (\S+)/.exec(hold.next) ?? [];
  if (id !== undefined)
    return hold.question ? <Answer id={id} hold={hold} /> : <Retry id={id} hold={hold} />;
  return <RaiseHeld hold={hold} look="primary" />;
}
