import type { Beat } from "../../ledger/rows/beat.ts";
import type { Outcome } from "../../protocol/runner.ts";
import { narrowest } from "../../protocol/trust.ts";
import type { GoalDraft } from "../goal/draft.ts";
import { taskOf } from "../goal/state.ts";
import { sendAgentMail } from "../mail/from-agent.ts";
import { markRead } from "../mail/inbox.ts";
import { remember } from "../memory/records.ts";
import { agentConfigOf } from "../org/agent-config.ts";
import { employeeNamed } from "../org/org.ts";
import { proposeFollowUps, reviseForManager } from "../planning/requests.ts";
import { knownTexts, readScenarios, scenariosFor } from "../verification/scenarios.ts";
import { hiddenTexts, type Strip, stripQuotations } from "../verification/secrecy.ts";
import { HANDLERS } from "./handlers.ts";

/** What an agent's beat leaves beside its task's next step: mail, requests and a memory. */
export async function afterAgent(draft: GoalDraft, beat: Beat, outcome: Outcome): Promise<void> {
  const employee = employeeNamed(draft.org, beat.employee);
  const { isEmployeesWork, recollect } = HANDLERS[beat.kind];
  // A replay leaves no trace.
  if (!isEmployeesWork || draft.goal.experiment || employee === undefined) return;
  const result = "result" in outcome ? outcome.result : undefined;
  if (result === undefined ? outcome.kind !== "failed" : recollect === undefined) return;
  const task = taskOf(draft, beat.task);
  const lowTrust = narrowest(task.ranAs, agentConfigOf(draft.org, employee).trust) !== "standard";
  if (!lowTrust)
    remember(
      draft,
      employee,
      beat,
      (result && recollect?.(draft, task, beat)) ?? "gave no result.",
    );
  if (result === undefined) return;

  await markRead(draft.command, beat);
  if ("mail" in result && result.mail?.length) {
    const strip = await stripperFor(draft, beat, outcome);
    const letters = result.mail.map((mail) => ({ ...mail, text: strip(mail.text) }));
    sendAgentMail(draft, { employee, task, lowTrust }, letters);
  }
  if (outcome.kind !== "integrated") return;
  await reviseForManager(draft, task, outcome.result, employee.name);
  await proposeFollowUps(draft, taskOf(draft, task.id), outcome.result, employee.name);
}

async function stripperFor(draft: GoalDraft, beat: Beat, outcome: Outcome): Promise<Strip> {
  const { blobs } = draft.command.ports;
  const task = taskOf(draft, beat.task);
  const hidden = outcome.kind === "planned" ? hiddenTexts(outcome.result.scenarios) : [];
  if (beat.review !== undefined)
    hidden.push(...hiddenTexts(await readScenarios(blobs, task.delegation)));
  if (outcome.kind === "verified") {
    const outputs = outcome.checks.flatMap(({ output }) => output.split("\n"));
    hidden.push(...hiddenTexts(await scenariosFor(blobs, draft, task)), ...outputs);
  }
  return stripQuotations(hidden, await knownTexts(blobs, draft, task));
}
