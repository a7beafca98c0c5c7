import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, type Ref, useId } from "react";
import { ApiError } from "../../../../shared/protocol/client.ts";
import type { TaskView } from "../../../../shared/protocol/task.ts";
import { Dollars } from "../actions/raise.tsx";
import { useSession } from "../data/session.ts";
import { Check } from "../parts/field.tsx";
import { useNotice } from "../shell/notices.tsx";
import { AttachButton, Attached, readPictures } from "./attach.tsx";
import { emptyDraft, useDraft } from "./draft.ts";
import type { Foresight } from "./foresee.ts";
import { sendMessage } from "./send.ts";

const STALE = "The question that you began to answer is no longer open.";
const NO_ANSWER = "You began this before the open question was asked, so it does not answer that.";

interface ComposerProps {
  task: TaskView;
  foresight: Foresight;
  box: Ref<HTMLTextAreaElement>;
}

export function Composer({ task, foresight, box }: ComposerProps): ReactNode {
  const { api } = useSession();
  const [cache, notify, hint] = [useQueryClient(), useNotice(), useId()];
  const [draft, edit] = useDraft(task.id);
  const open = foresight.question ?? null;
  const { text, attachments, question = open } = draft;
  const isOvertaken = question === null && open !== null;

  const attaching = useMutation({
    mutationFn: (files: File[]) => readPictures(files, attachments),
    onSuccess: (more) => edit((now) => ({ ...now, attachments: [...now.attachments, ...more] })),
  });
  const sending = useMutation({
    mutationFn(form: FormData) {
      const budgetUsd = form.get("cap") ? Number(form.get("cap")) : undefined;
      const body = { text, attachments, question, budgetUsd };
      return sendMessage(api, task.id, body, { key: draft.key, retry: form.has("retry") });
    },
    onSuccess(notice) {
      edit(emptyDraft);
      attaching.reset();
      notify(notice);
    },
    onError(error) {
      // Whoever has read the refusal may send the same words to the work as it stands now.
      if (error instanceof ApiError && !error.isTransient)
        edit((now) => ({ ...now, question: undefined }));
    },
    onSettled: () => void cache.invalidateQueries(),
  });
  const error = sending.error ?? attaching.error;

  return (
    <form
      className="composer"
      onSubmit={(event) => {
        event.preventDefault();
        if (!sending.isPending) sending.mutate(new FormData(event.currentTarget));
      }}
    >
      <textarea
        ref={box}
        aria-label="Message"
        aria-describedby={hint}
        placeholder="Write a message"
        rows={2}
        required={true}
        readOnly={sending.isPending}
        value={text}
        onChange={({ target: { value } }) =>
          edit((now) => ({ ...now, text: value, question: value === "" ? undefined : question }))
        }
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
          if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
        }}
        onPaste={({ clipboardData: { files, types } }) => {
          if (files.length > 0 && !types.includes("text/plain")) attaching.mutate([...files]);
        }}
      />
      <p id={hint} className="muted" aria-live="polite">
        {isOvertaken ? NO_ANSWER : question === open ? foresight.text : STALE}
      </p>
      <Attached
        pictures={attachments}
        onRemove={(gone) =>
          edit((now) => ({ ...now, attachments: now.attachments.filter((one) => one !== gone) }))
        }
      />
      {error && (
        <p className="callout bad" role="alert">
          {error.message}
        </p>
      )}
      <div className="actions">
        <AttachButton onFiles={attaching.mutate} />
        {foresight.offersRetry && <Check name="retry" label="Retry with it" isTicked={true} />}
        {foresight.startsGoal && (
          <Dollars name="cap" aria-label="Its cap, in dollars" placeholder="Its cap, in $" />
        )}
        <button type="submit" className="button primary" aria-busy={sending.isPending}>
          {isOvertaken ? "Send" : foresight.verb}
        </button>
      </div>
    </form>
  );
}
