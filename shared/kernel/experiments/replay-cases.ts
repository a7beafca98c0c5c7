import * as z from "zod";
import { ReplayCase } from "../../ledger/rows/eval-case.ts";
import type { Experiment } from "../../ledger/rows/experiment.ts";
import { Check } from "../../protocol/eval-case.ts";
import { ORG } from "../../protocol/names.ts";
import { clip, firstLine } from "../../protocol/text.ts";
import type { Blobs } from "../core/ports.ts";
import { getBlob, putBlob } from "../core/texts.ts";

const TITLE_CHARACTERS = 100;

export function titleOf(intent: string): string {
  return clip(firstLine(intent), TITLE_CHARACTERS);
}

/** Stores the parts of a case that are kept as blobs. */
export async function storeTexts(
  blobs: Blobs,
  { intent, check }: { intent: string; check: Check },
): Promise<Pick<ReplayCase, "title" | "intent" | "check">> {
  return {
    title: titleOf(intent),
    intent: await putBlob(blobs, ORG, intent),
    check: await putBlob(blobs, ORG, JSON.stringify(check)),
  };
}

export async function readCheck(blobs: Blobs, key: string): Promise<Check> {
  return Check.parse(JSON.parse(await getBlob(blobs, key)));
}

export function freezeCases(blobs: Blobs, replayCases: ReplayCase[]): Promise<string> {
  return putBlob(blobs, ORG, JSON.stringify(z.array(ReplayCase).parse(replayCases)));
}

export async function casesOf(blobs: Blobs, { cases }: Experiment): Promise<ReplayCase[]> {
  return z.array(ReplayCase).parse(JSON.parse(await getBlob(blobs, cases)));
}
