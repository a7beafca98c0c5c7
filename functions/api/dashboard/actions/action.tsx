import type { ReactNode } from "react";
import { useMayAct } from "../data/session.ts";
import { type DialogProps, useDialog } from "./dialog.tsx";

export type { Answers } from "./dialog.tsx";

/** A button whose dialog asks before it acts. A viewer sees none. */
export function Action({ label, ...dialog }: DialogProps & { label: ReactNode }): ReactNode {
  const open = useDialog();
  if (!useMayAct()) return null;
  return (
    <button
      type="button"
      className={dialog.look === "primary" ? "button primary" : "button"}
      aria-haspopup="dialog"
      onClick={() => open(dialog)}
    >
      {label}
    </button>
  );
}
