import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { ApprovalDecision, ApprovalView } from "../../../../shared/protocol/approvals.ts";
import type { Client } from "../../../../shared/protocol/client.ts";
import {
  cancelledByDenial,
  isAtGate,
  whyForbidden,
} from "../../../../shared/protocol/decisions.ts";
import { useSession } from "../data/session.ts";
import { Field } from "../parts/field.tsx";
import { Prose } from "../parts/text.tsx";
import { Action, type Answers } from "./action.tsx";

const DECISIONS = [
  { decision: "approve", verb: "Approve", look: "primary" },
  { decision: "revise", verb: "Send back", look: undefined },
  { decision: "deny", verb: "Deny", look: "danger" },
] as const;

const SENT_BACK: Partial<Record<ApprovalView["kind"], string>> = {
  start: "It is held with your note as its question. Once that is answered, it asks again.",
  plan: "These tasks are discarded, and its manager plans again with your note.",
};

/** The decisions that the API would take from this person. */
export function Decide({ approval }: { approval: ApprovalView }): ReactNode {
  const { id } = approval;
  const { person } = useSession();
  const offered = DECISIONS.filter(({ decision }) => decision !== "revise" || isAtGate(approval));
  const allowed = offered.filter(({ decision }) => !whyForbidden(approval, decision, person));
  return allowed.map(({ decision, verb, look }) => {
    async function run(api: Client, { text }: Answers): Promise<string> {
      const body = { decision, note: text("note") };
      return `${id} was ${(await api.decide({ params: { id }, body })).status}.`;
    }
    const title = `${verb} ${id}?`;
    return (
      <Action key={decision} label={verb} look={look} title={title} confirm={verb} run={run}>
        <Consequence approval={approval} decision={decision} />
        <Field label={decision === "revise" ? "What should change?" : "Note"}>
          <textarea name="note" rows={2} required={decision === "revise"} />
        </Field>
      </Action>
    );
  });
}

function Consequence(props: ApprovalDecision & { approval: ApprovalView }): ReactNode {
  const { approval, decision } = props;
  if (decision === "approve") return <Prose text={withoutPointer(approval.detail)} />;
  if (decision === "revise")
    return <p>{SENT_BACK[approval.kind] ?? "It goes back with your note, and uses no attempt."}</p>;
  const lost = cancelledByDenial(approval);
  if (lost === undefined) return <p>The request is turned down, and nothing else changes.</p>;
  return (
    <p className="callout bad">
      <TriangleAlert />
      <span>
        <strong>Denying cancels {lost}.</strong> To have it changed, go back and choose Send back.
      </span>
    </p>
  );
}

/** An approval's text, less the command that shows in a terminal what the page shows. */
export function withoutPointer(detail: string): string {
  return detail.replace(/ See `downbeat (show|diff) [\w-]+`\./, "");
}
