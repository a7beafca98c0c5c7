import { decode, FIRST_FORMAT, FORMAT } from "../../ledger/format.ts";
import { assertWithinLimits } from "../../ledger/limits.ts";
import type { Reader } from "../../ledger/reader.ts";
import { Rosters } from "../../ledger/rows/access.ts";
import { ALL_GOALS, Goals } from "../../ledger/rows/goal.ts";
import { type Charter, Charters, Repos } from "../../ledger/rows/org.ts";
import { Routines } from "../../ledger/rows/routine.ts";
import { Tasks } from "../../ledger/rows/task.ts";
import type { Write } from "../../ledger/store.ts";
import type { RawBlob, RawRow } from "../../protocol/backup.ts";
import { describeError } from "../../protocol/text.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { transact } from "../core/transact.ts";
import { interruptAll, RESTORING } from "../dispatch/pause.ts";
import { policyOf } from "../goal/beat-kinds.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { loadRoster, withRemovalsOf } from "../org/access/roster.ts";
import { announce } from "../org/announce.ts";
import { NOT_FOUNDED } from "../org/found.ts";

// Rows are loaded as they are, over those of the empty org. The charter comes last, and until then
// its `restoring` keeps the heartbeat away from a ledger that is not whole.

/** More trials than this, and the org is no longer new. */
const GOALS_LOOKED_AT = 50;
const WRITES_AT_ONCE = 25;
const MAX_TRIES = 5;

const NOT_BEGUN = refuse("conflict", "No restore has begun. Use `downbeat restore`.");

export function beginRestore(
  ports: Ports,
  { backup, format }: { backup: string; format: number },
  by: string,
): Promise<Refusal | undefined> {
  return transact(ports, async (command) => {
    if (format > FORMAT)
      return refuse(
        "invalid",
        `A newer Downbeat made this backup (format ${format}). Upgrade first.`,
      );
    const charter = await command.get(Charters, "");
    if (charter === undefined) return NOT_FOUNDED;
    if (charter.restoring !== undefined)
      return charter.restoring === backup ? undefined : RESTORING;
    if (await hasHistory(command)) {
      const advice = "Restore into a new one, so that nothing is overwritten.";
      return refuse("conflict", `This org has goals or routines of its own. ${advice}`);
    }
    command.put(Charters, { ...charter, restoring: backup, paused: { by, at: command.now } });
    return undefined;
  });
}

/** `doctor` may have tried the new org first. */
async function hasHistory(reader: Reader): Promise<boolean> {
  const found = await reader.find({ ...ALL_GOALS, limit: GOALS_LOOKED_AT });
  const goals = await reader.atAll(Goals, found);
  const roots = await Promise.all(goals.map(({ id }) => reader.get(Tasks, id)));
  const routines = await reader.page(Routines, { prefix: "", limit: 1 });
  const hasWork = roots.some((root) => root !== undefined && !policyOf(root).diagnostic);
  return hasWork || found.length === GOALS_LOOKED_AT || routines.length > 0;
}

export async function restorePage(
  ports: Ports,
  { rows, blobs }: { rows: RawRow[]; blobs: RawBlob[] },
): Promise<Refusal | undefined> {
  if ((await readerOf(ports).get(Charters, ""))?.restoring === undefined) return NOT_BEGUN;
  const refusal = rows.map(whyUnfit).find(isRefusal);
  if (refusal !== undefined) return refusal;
  const writes = [
    ...blobs.map((blob) => () => ports.blobs.put(blob.key, blob.text)),
    ...rows.map((row) => () => restoreRow(ports, row)),
  ];
  while (writes.length > 0)
    await Promise.all(writes.splice(0, WRITES_AT_ONCE).map((write) => write()));
  return undefined;
}

function whyUnfit(row: RawRow): Refusal | undefined {
  const name = `The row ${row.pk} ${row.sk}`;
  if (row.format < FIRST_FORMAT || row.format > FORMAT)
    return refuse("invalid", `${name} is in format ${row.format}, which this release cannot read.`);
  const { pk, sk } = Charters.key("");
  if (row.pk === pk && row.sk === sk) return refuse("invalid", `${name} must come last.`);
  try {
    assertWithinLimits([toWrite(row, undefined)]);
    return undefined;
  } catch (error) {
    return refuse("invalid", describeError(error));
  }
}

function toWrite({ indexes, ...item }: RawRow, expected: string | undefined): Write {
  return { op: "put", key: { pk: item.pk, sk: item.sk }, expected, item, indexes };
}

async function restoreRow(ports: Ports, row: RawRow): Promise<void> {
  const { pk, sk } = Repos.key("");
  if (row.pk === pk && row.sk.startsWith(sk)) return await restoreRepo(ports, row);
  const roster = Rosters.key("");
  if (row.pk === roster.pk && row.sk === roster.sk) return await restoreRoster(ports, row);
  const { store } = ports;
  for (let tries = 1, expected: string | undefined; tries <= MAX_TRIES; tries++) {
    if ((await store.commit([toWrite(row, expected)])) === "committed") return;
    expected = (await store.get(row))?.version;
  }
  throw new Error(`The ledger is too busy to take the row ${row.pk} ${row.sk}. Try again.`);
}

/** A repository that the new org knows by the same name keeps that org's way to reach it. */
function restoreRepo(ports: Ports, row: RawRow): Promise<void> {
  const repo = decode(Repos, row);
  return transact(ports, async (command) => {
    const own = await command.get(Repos, repo.name);
    const { token = repo.settings.token, username = repo.settings.username } = own?.settings ?? {};
    const settings = { ...repo.settings, token, username };
    const github = own === undefined || own.url === repo.url ? repo.github : own.github;
    command.put(Repos, { ...repo, url: own?.url ?? repo.url, github, settings });
  });
}

function restoreRoster(ports: Ports, row: RawRow): Promise<void> {
  const restored = decode(Rosters, row);
  return transact(ports, async (command) => {
    command.put(Rosters, withRemovalsOf(restored, await loadRoster(command)));
  });
}

/** The beats that were running belong to the old org's runners, so their steps go again. */
export async function endRestore(
  kernel: Kernel,
  row: RawRow,
  by: string,
): Promise<Refusal | undefined> {
  const restored = readCharter(row);
  if (isRefusal(restored)) return restored;
  const refusal = await transact(kernel, async (command) => {
    const charter = await command.get(Charters, "");
    const isRepeat = charter?.paused !== undefined && charter.foundedAt === restored.foundedAt;
    if (charter?.restoring === undefined) return isRepeat ? undefined : NOT_BEGUN;
    command.put(Charters, { ...restored, paused: charter.paused, restoring: undefined });
    announce(command, "org.restored", "org", `by ${by}`);
    await command.oweAnew({ kind: "review-goals" });
    return undefined;
  });
  if (refusal === undefined) await interruptAll(kernel, "the org was restored from a backup");
  return refusal;
}

function readCharter(row: RawRow): Charter | Refusal {
  try {
    return decode(Charters, row);
  } catch (error) {
    return refuse("invalid", describeError(error));
  }
}
