import { type ProviderPause, ProviderPauses } from "../../ledger/rows/account.ts";
import type { Beat } from "../../ledger/rows/beat.ts";
import type { Config } from "../../protocol/config.ts";
import type { Employee } from "../../protocol/org.ts";
import { providerOf } from "../../protocol/provider.ts";
import { backoff } from "../core/backoff.ts";
import { digest } from "../core/digest.ts";
import type { Ports } from "../core/ports.ts";
import { type Command, transact } from "../core/transact.ts";
import { agentConfigOf } from "../org/agent-config.ts";
import { announce } from "../org/announce.ts";
import { employeeNamed, type Org } from "../org/org.ts";

// A provider's limit is the whole org's. So one refusal pauses all calls to the provider, or to the
// model where each has its own quota. When its time has come, one call finds out whether it is over.

/** A probe that has had no answer by now is taken for lost. */
const PROBE_MS = 60_000;
const WHILE_PROBING_MS = 2000;
const MAX_BACKOFF_MS = 3_600_000;
const MAX_PAUSE_MS = 35 * 86_400_000;

/** What a provider said of its limit. */
export interface Limit {
  detail: string;
  /** The least that it asks to be left alone. */
  forMs: number;
}

/** Another key is another limit. */
export function providerId({ provider: { api, baseUrl, region, key } }: Config): string {
  return digest(JSON.stringify([api, baseUrl, region, key])).slice(0, 16);
}

/** What one pause covers. */
export function quotaId(config: Config, model: string): string {
  return providerId(config) + (providerOf(config).limitsEachModel ? `/${model}` : "");
}

/** The pause that keeps an employee from starting a beat. */
export function pauseOf(org: Org, employee: Employee, now: number): ProviderPause | undefined {
  const live = org.pauses.filter(({ until }) => until > now);
  if (live.length === 0) return undefined;
  const { config, model, role } = agentConfigOf(org, employee);
  return live.find(
    ({ provider, alsoStops }) =>
      provider === quotaId(config, model) ||
      (provider.startsWith(providerId(config)) && alsoStops?.includes(`${role.name}/${model}`)),
  );
}

/** A beat may call more than its role's model, as a panel does. Its role then waits for those too. */
export function widenPauses(command: Command, org: Org, beat: Beat): ProviderPause[] {
  const employee = employeeNamed(org, beat.employee);
  if (employee === undefined || pauseOf(org, employee, command.now)) return org.pauses;
  const { config, model, role } = agentConfigOf(org, employee);
  const quotas = (beat.models ?? []).map((one) => quotaId(config, one));
  return org.pauses.map((pause) => {
    if (pause.until <= command.now || !quotas.includes(pause.provider)) return pause;
    const wider = { ...pause, alsoStops: [...(pause.alsoStops ?? []), `${role.name}/${model}`] };
    command.put(ProviderPauses, wider);
    return wider;
  });
}

export type Admission = { kind: "open" | "probe" } | ({ kind: "paused" } & Limit);

export function admitCall(ports: Ports, provider: string, call: string): Promise<Admission> {
  return transact(ports, async (command): Promise<Admission> => {
    const { now } = command;
    const pause = await command.get(ProviderPauses, provider);
    if (pause === undefined) return { kind: "open" };
    const { until, probe, detail } = pause;
    if (until > now) return { kind: "paused", detail, forMs: until - now };
    if (probe !== undefined && probe.call !== call && probe.at > now - PROBE_MS) {
      return { kind: "paused", detail, forMs: WHILE_PROBING_MS };
    }
    command.put(ProviderPauses, { ...pause, probe: { call, at: now } });
    return { kind: "probe" };
  });
}

/** Returns how long the pause now lasts. It grows each time, whatever the provider promises. */
export function pauseProvider(
  ports: Ports,
  provider: string,
  { detail, forMs }: Limit,
): Promise<number> {
  return transact(ports, async (command) => {
    const { now } = command;
    const earlier = await command.get(ProviderPauses, provider);
    // Calls that were already on their way meet the same limit.
    const isSame = earlier !== undefined && earlier.until > now;
    const times = (earlier?.times ?? 0) + (isSame ? 0 : 1);
    const wait = isSame ? earlier.until - now : backoff(times, 500, MAX_BACKOFF_MS);
    const until = now + Math.ceil(Math.min(Math.max(forMs, wait), MAX_PAUSE_MS));
    command.put(ProviderPauses, { provider, until, times, detail, alsoStops: earlier?.alsoStops });
    const message = `until ${new Date(until).toISOString()}: ${detail}`;
    if (!isSame) announce(command, "provider.paused", "provider", message);
    return until - now;
  });
}

/** The probe met no limit. Unless it never got to the provider, the pause is over. */
export function endProbe(
  ports: Ports,
  provider: string,
  call: string,
  answered: boolean,
): Promise<void> {
  return transact(ports, async (command) => {
    const pause = await command.get(ProviderPauses, provider);
    if (pause?.probe?.call !== call) return;
    if (answered) command.delete(ProviderPauses, provider);
    else command.put(ProviderPauses, { ...pause, probe: undefined });
  });
}

/** A person knows better, having paid the bill, say. The next call probes. */
export function cutPausesShort(command: Command, pauses: ProviderPause[]): ProviderPause[] {
  return pauses.map((pause) => {
    if (pause.until <= command.now) return pause;
    const over = { ...pause, until: command.now };
    command.put(ProviderPauses, over);
    return over;
  });
}
