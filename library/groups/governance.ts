import type { ApprovalView } from "../../shared/protocol/approvals.ts";
import { listAll } from "../../shared/protocol/client.ts";
import type { TokenView } from "../../shared/protocol/people.ts";
import { setTrust } from "../../shared/protocol/subjects.ts";
import type { DoneView, TaskView } from "../../shared/protocol/task.ts";
import type { Trust } from "../../shared/protocol/trust.ts";
import { type Body, Group } from "../calls.ts";

export class Governance extends Group {
  /** The pending approvals, oldest first. With `all`, past decisions too, newest first. */
  approvals({ all = false } = {}): Promise<ApprovalView[]> {
    const status = all ? "all" : "pending";
    return listAll(this.api.listApprovals, { status });
  }

  /** The id is an approval's, or that of the task that waits for it. */
  approve(id: string, { note }: { note?: string } = {}): Promise<ApprovalView> {
    return this.api.decide({ params: { id }, body: { decision: "approve", note } });
  }

  deny(id: string, { note }: { note?: string } = {}): Promise<ApprovalView> {
    return this.api.decide({ params: { id }, body: { decision: "deny", note } });
  }

  /** Sends the work back, with the note in the next brief. */
  requestRevision(id: string, { note }: { note: string }): Promise<ApprovalView> {
    return this.api.decide({ params: { id }, body: { decision: "revise", note } });
  }

  openGate(id: string, request: Body<"openGate"> = {}): Promise<TaskView> {
    return this.api.openGate({ params: { id }, body: request });
  }

  /** The token itself is given only here. */
  createToken(person: Body<"createToken">): Promise<TokenView & { token: string }> {
    return this.api.createToken({ body: person });
  }

  tokens(): Promise<TokenView[]> {
    return listAll(this.api.listTokens, {});
  }

  revokeToken(id: string): Promise<TokenView> {
    return this.api.revokeToken({ params: { id } });
  }
}

export class DefinitionsOfDone extends Group {
  show(id: string): Promise<DoneView> {
    return this.api.getDone({ params: { id } });
  }

  /** What is added applies at once. What is removed stays until a person approves. */
  revise(id: string, revision: Body<"reviseDone">): Promise<DoneView> {
    return this.api.reviseDone({ params: { id }, body: revision });
  }
}

export class TrustPostures extends Group {
  /** The subject is a goal, a task or a role. */
  async set(subject: string, trust: Trust): Promise<void> {
    await setTrust(this.api, subject, trust);
  }
}
