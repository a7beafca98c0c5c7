import { createHmac } from "node:crypto";
import { type Beat, Beats } from "../../ledger/rows/beat.ts";
import { type Standby, Standbys } from "../../ledger/rows/standby.ts";
import type { Table } from "../../ledger/table.ts";
import { sameSecret } from "../../secrets/same-secret.ts";
import { type Ports, readerOf } from "../core/ports.ts";

/**
 * `claim` starts a beat, `lease` is its supervisor's, and `model` is its agent's. `standby` asks
 * for a beat. None opens another.
 */
export type BeatTokenUse = "claim" | "lease" | "model" | "standby";

export function beatToken(beat: Pick<Beat, "id" | "seed">, use: BeatTokenUse): string {
  return `${use}.${beat.id}.${createHmac("sha256", beat.seed).update(use).digest("hex")}`;
}

/** The beat that a token was made for, whether or not it is still live. */
export function identifyBeat(
  ports: Ports,
  token: string,
  use: BeatTokenUse,
): Promise<Beat | undefined> {
  return identify(ports, Beats, token, use);
}

export function identifyStandby(ports: Ports, token: string): Promise<Standby | undefined> {
  return identify(ports, Standbys, token, "standby");
}

async function identify<Row extends Pick<Beat, "id" | "seed">>(
  ports: Ports,
  table: Table<Row>,
  token: string,
  use: BeatTokenUse,
): Promise<Row | undefined> {
  const [prefix, id] = token.split(".");
  if (prefix !== use || !id) return undefined;
  const row = await readerOf(ports).get(table, id);
  return row !== undefined && sameSecret(token, beatToken(row, use)) ? row : undefined;
}
