import { dutyId, OwedWork } from "../../ledger/rows/owed.ts";
import type { Command } from "../transact.ts";

/** Has GitHub and the goal brought into step, at once. */
export async function oweTelling(command: Command, goal: string): Promise<void> {
  const duty = { kind: "tell-github", goal } as const;
  await command.get(OwedWork, dutyId(duty));
  command.owe(duty);
}
