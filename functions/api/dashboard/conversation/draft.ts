import { useState } from "react";
import type { Client } from "../../../../shared/protocol/client.ts";
import type { PictureData } from "../../../../shared/protocol/pictures.ts";
import { useSession } from "../data/session.ts";

export interface Draft {
  text: string;
  attachments: PictureData[];
  /** The question that was open when it was begun, or null if none was. It answers no other. */
  question?: string | null;
  key: string;
}

/** By session and task, so that a draft outlasts a look at another view, but not a sign-out. */
const DRAFTS = new WeakMap<Client, Map<string, Draft>>();

export function emptyDraft(): Draft {
  return { text: "", attachments: [], key: crypto.randomUUID() };
}

export function useDraft(task: string): [Draft, (change: (draft: Draft) => Draft) => void] {
  const { api } = useSession();
  const drafts = DRAFTS.get(api) ?? new Map<string, Draft>();
  DRAFTS.set(api, drafts);
  const [draft, setDraft] = useState(() => drafts.get(task) ?? emptyDraft());
  return [
    draft,
    (change) => {
      const next = change(drafts.get(task) ?? draft);
      drafts.set(task, next);
      setDraft(next);
    },
  ];
}
