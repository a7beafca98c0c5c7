import { useMutation, useQueryClient } from "@tanstack/react-query";
import {
  createContext,
  type ReactNode,
  useCallback,
  useContext,
  useEffect,
  useId,
  useRef,
  useState,
} from "react";
import type { Client } from "../../../../shared/protocol/client.ts";
import { useSession } from "../data/session.ts";
import { useNotice } from "../shell/notices.tsx";

export interface Answers {
  /** Undefined if the field was left empty, or unticked. */
  text(name: string): string | undefined;
  /** One key for every try from one dialog, so that a lost reply makes nothing twice. */
  idempotencyKey: string;
}

export interface DialogProps {
  look?: "primary" | "danger";
  /** A dialog that is opened again with the same `title` and `about` has what was typed in it. */
  title: string;
  about?: string;
  /** The words on the dialog's own button. */
  confirm: string;
  /** Gives the notice that the action was done. */
  run(api: Client, answers: Answers): Promise<string>;
  children: ReactNode;
}

const OpenContext = createContext<(dialog: DialogProps) => void>(() => undefined);

export function useDialog(): (dialog: DialogProps) => void {
  return useContext(OpenContext);
}

/**
 * Dialogs live above the views, and act on what was shown when they were opened. So a refresh
 * neither closes one nor turns it on something else.
 */
export function Dialogs({ children }: { children: ReactNode }): ReactNode {
  const [dialogs, setDialogs] = useState(new Map<string, DialogProps>());
  const open = useCallback(
    (dialog: DialogProps) =>
      setDialogs((all) => new Map(all).set(`${dialog.title} ${dialog.about}`, { ...dialog })),
    [],
  );
  const forget = (key: string): void =>
    setDialogs((all) => new Map([...all].filter(([one]) => one !== key)));
  return (
    <OpenContext value={open}>
      {children}
      {[...dialogs].map(([key, dialog]) => (
        <Dialog key={key} asked={dialog} onDone={() => forget(key)} />
      ))}
    </OpenContext>
  );
}

/** It opens whenever it is `asked` anew. Once it has been typed in, only success ends it. */
function Dialog({ asked, onDone }: { asked: DialogProps; onDone(): void }): ReactNode {
  const { title, confirm, look, run, children } = asked;
  const { api } = useSession();
  const [cache, tell, heading] = [useQueryClient(), useNotice(), useId()];
  const dialog = useRef<HTMLDialogElement>(null);
  const hasDraft = useRef(false);
  const [idempotencyKey] = useState(() => crypto.randomUUID());
  const { mutate, reset, isPending, error } = useMutation({
    mutationFn: (form: FormData) =>
      run(api, { text: (name) => form.get(name)?.toString().trim() || undefined, idempotencyKey }),
    onSuccess(notice) {
      dialog.current?.close();
      onDone();
      tell(notice);
    },
    onSettled: () => void cache.invalidateQueries(),
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: each new `asked` is an opening
  useEffect(() => {
    reset();
    dialog.current?.showModal();
  }, [asked, reset]);

  return (
    <dialog
      ref={dialog}
      aria-labelledby={heading}
      onClose={({ currentTarget }) => {
        if (!hasDraft.current && !currentTarget.open) onDone();
      }}
    >
      <form
        onInput={() => {
          hasDraft.current = true;
        }}
        onKeyDown={({ key, ctrlKey, metaKey, target, currentTarget }) => {
          const isWriting = target instanceof HTMLTextAreaElement;
          if (isWriting && key === "Enter" && (ctrlKey || metaKey)) currentTarget.requestSubmit();
        }}
        onSubmit={(event) => {
          event.preventDefault();
          if (!isPending) mutate(new FormData(event.currentTarget));
        }}
      >
        <h2 id={heading}>{title}</h2>
        {children}
        {error && (
          <p className="callout bad" role="alert">
            {error.message}
          </p>
        )}
        <div className="actions">
          <button type="button" className="button" onClick={() => dialog.current?.close()}>
            Go back
          </button>
          <button type="submit" className={`button ${look ?? "primary"}`} aria-busy={isPending}>
            {confirm}
          </button>
        </div>
      </form>
    </dialog>
  );
}
