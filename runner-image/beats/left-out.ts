import {
  type LeftOut,
  MAX_LEFT_OUT,
  MAX_LEFT_OUT_CHARACTERS,
} from "../../shared/protocol/change.ts";
import { clip } from "../../shared/protocol/text.ts";
import { foldersOf } from "../git/leftovers/left-out.ts";
import { mask } from "../secrets/mask.ts";
import type { BeatContext } from "./context.ts";

const MAX_LOGGED = 500;
const MORE: LeftOut = { path: "and more", why: "named in the log" };

/** Lists a snapshot's `unadded` file as left out, when no rejection will tell its author. */
export function refused(pathAndReason: string): LeftOut {
  return { path: pathAndReason, why: "refused" };
}

/** Logs what was left out, and gives as much of it as a brief or the ledger may have. */
export function reportLeftOut({ log, redactor }: BeatContext, found: LeftOut[]): LeftOut[] {
  for (const why of new Set(found.map((one) => one.why))) {
    const names = found.flatMap((one) => (one.why === why ? nameOf(one) : []));
    const more = names.length > MAX_LOGGED ? `, and ${names.length - MAX_LOGGED} more` : "";
    log.note(`left out as ${why}: ${names.slice(0, MAX_LOGGED).join(", ")}${more}`);
  }
  // A secret that was cut in half would no longer be found.
  return bounded(found).map((one) => ({
    ...one,
    path: clip(mask(one.path, redactor), MAX_LEFT_OUT_CHARACTERS),
  }));
}

/** What earlier beats left out stays on the list until the change has that path. */
export async function withEarlier(
  { mirror }: BeatContext,
  head: string,
  latest: LeftOut[],
  earlier: LeftOut[],
): Promise<LeftOut[]> {
  if (earlier.length === 0) return latest;
  const taken = (await mirror.tree(head)).paths;
  const known = new Set([...latest.map(({ path }) => path), ...taken, ...taken.flatMap(foldersOf)]);
  return bounded([...latest, ...earlier.filter(({ path }) => !known.has(path))]);
}

function bounded(all: LeftOut[]): LeftOut[] {
  return all.length <= MAX_LEFT_OUT ? all : [...all.slice(0, MAX_LEFT_OUT - 1), MORE];
}

function nameOf({ path, files }: LeftOut): string {
  return files === undefined ? path : `${path} (${files} files)`;
}
