import type { Delegation, Task } from "../../ledger/rows/task.ts";
import { clipMiddle } from "../../protocol/text.ts";
import { digest } from "../digest.ts";

const MAX_ANSWERS_CHARACTERS = 12_000;

export function contractOf(criteria: string[]): string {
  return digest(JSON.stringify(criteria));
}

export function isContractBroken({ contract, criteria }: Task): boolean {
  return contract !== undefined && contract !== contractOf(criteria);
}

/** A planner starts afresh, so an answer must come with its question, and with those before it. */
export function withQuestions(
  delegation: Delegation,
  answer: string,
): { delegation: Delegation; note: string } {
  const { ambiguities = [], answers } = delegation;
  const asked = ambiguities.length > 0 && ["An earlier plan asked:", ...ambiguities].join("\n- ");
  const note = [answers, asked, answer].filter(Boolean).join("\n");
  const kept = asked ? clipMiddle(note, MAX_ANSWERS_CHARACTERS) : answers;
  return { delegation: { ...delegation, ambiguities: undefined, answers: kept }, note };
}
