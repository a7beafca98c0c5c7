import type { Reader } from "../../ledger/reader.ts";
import { ModelHistories, type ModelHistory } from "../../ledger/rows/account.ts";
import type { Config } from "../../protocol/config.ts";
import { providerOf } from "../../protocol/provider.ts";
import type { Command } from "../core/transact.ts";
import { providerId } from "./provider-pause.ts";

// Some servers bill past a call's bounds, as when the output limit does not bind their reasoning.
// The first such call cannot be foreseen. Every later one, in any goal, is reserved for with it.

export async function readModelHistory(
  reader: Reader,
  config: Config,
  model: string,
): Promise<ModelHistory> {
  const id = `${providerId(config)}/${model}`;
  // The vendors document that the limit binds. A compatible server has to show it.
  const keepsLimit = config.provider.baseUrl === undefined && !providerOf(config).resells;
  const blank = { id, extraPromptTokens: 0, overrunTokens: 0, longestReply: 0, keepsLimit };
  return (await reader.get(ModelHistories, id)) ?? blank;
}

export async function addToModelHistory(command: Command, seen: ModelHistory): Promise<void> {
  const known = (await command.get(ModelHistories, seen.id)) ?? seen;
  command.put(ModelHistories, mergeHistories(known, seen));
}

export function mergeHistories(known: ModelHistory, seen: ModelHistory): ModelHistory {
  return {
    id: known.id,
    extraPromptTokens: Math.max(known.extraPromptTokens, seen.extraPromptTokens),
    overrunTokens: Math.max(known.overrunTokens, seen.overrunTokens),
    longestReply: Math.max(known.longestReply, seen.longestReply),
    keepsLimit: known.keepsLimit || seen.keepsLimit,
  };
}
