import type { Client } from "../../../../shared/protocol/client.ts";
import type { TaskView } from "../../../../shared/protocol/task.ts";
import { clip } from "../../../../shared/protocol/text.ts";
import { type Answers, useDialog } from "../actions/dialog.tsx";
import { sendMessage } from "../conversation/send.ts";
import { useForesight } from "../conversation/use-foresight.ts";
import { Check, Field } from "../parts/field.tsx";
import type { Line } from "./parse.ts";

const QUOTED_CHARACTERS = 300;

export type Comment = (path: string, line: Line) => void;

export function placeOf(path: string, { before, after }: Line): string {
  return after === undefined ? `${path}, removed line ${before}` : `${path}, line ${after}`;
}

/** Gives a way to open a comment on a line, which is sent as a message. A viewer has none. */
export function useComment(task: TaskView): Comment | undefined {
  const open = useDialog();
  const foresight = useForesight(task);
  if (foresight === undefined) return undefined;
  return (path, line) => {
    const [place, quoted] = [placeOf(path, line), clip(line.text, QUOTED_CHARACTERS)];
    async function run(api: Client, answers: Answers): Promise<string> {
      const text = `In ${place}:\n> ${quoted}\n\n${answers.text("comment") ?? ""}`;
      const message = { text, question: foresight?.question ?? null };
      const retry = answers.text("retry") !== undefined;
      return await sendMessage(api, task.id, message, { key: answers.idempotencyKey, retry });
    }
    const children = (
      <>
        <blockquote>
          <code>{quoted}</code>
        </blockquote>
        <Field label="Comment">
          <textarea name="comment" rows={3} required={true} />
        </Field>
        <p className="muted">{foresight.text}</p>
        {foresight.offersRetry && <Check name="retry" label="Retry with it" isTicked={true} />}
      </>
    );
    open({ title: `Comment on ${place}`, about: task.id, confirm: foresight.verb, run, children });
  };
}
