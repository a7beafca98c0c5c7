import { changeTimer, doChores } from "../connector/chores.ts";
import { type Held, type Renewal, renewedSecret } from "../connector/renewal.ts";
import { secretFor } from "../connector/secret.ts";
import { ServiceError } from "../kernel/core/connector.ts";
import { type Ports, readerOf } from "../kernel/core/ports.ts";
import { withService } from "../kernel/core/service-call.ts";
import { transact } from "../kernel/core/transact.ts";
import { notify } from "../kernel/org/announce.ts";
import { loadConfig } from "../kernel/org/org.ts";
import { SecretEntries } from "../ledger/rows/org.ts";
import { type ServiceTimer, ServiceTimers } from "../ledger/rows/thread.ts";
import type { Config } from "../protocol/config.ts";
import { RENEWED_SECRETS } from "../protocol/services.ts";
import { SLACK, type SlackSettings } from "../protocol/slack.ts";
import { slackApi } from "./client.ts";
import { isRotating, refresh } from "./refresh.ts";
import { unlessError } from "./refusals.ts";

const TIMER = { service: SLACK.name, id: "tokens" };
/** Longer than a turn takes, and soon enough that the turn after a crash may be in the grace period. */
const EVERY_MS = 55_000;
/** Each try writes both secrets, and Secrets Manager keeps no more than 100 versions of a day. */
const REST_MS = 45 * 60_000;
/** Half of a token's life. The other half is for outages, and for a person to put things right. */
const HALF_LIFE_MS = 6 * 3_600_000;

/** All that the renewal of a bot token takes. */
export interface Rotation {
  bot: Held;
  refresher: Held;
  clientId: string;
  clientSecret: string;
}

/** The heartbeat's part. It also renews a token that expired while the org was off. */
export async function keepTokenFresh(ports: Ports, renewal: Renewal): Promise<void> {
  await renewal.save(ports);
  const config = await loadConfig(readerOf(ports));
  if (config.slack.refreshToken === undefined) return;
  // With no deadline, which could cut off the reply.
  const run = (timer: ServiceTimer): Promise<unknown> =>
    withService(ports, SLACK, () => renewIfDue(ports, config, renewal, timer));
  await doChores(ports, SLACK.name, [{ id: TIMER.id, everyMs: EVERY_MS, run }], () => false);
}

/** The error says what is lacking. */
export async function readRotation(ports: Ports, settings: SlackSettings): Promise<Rotation> {
  const { token, refreshToken, clientId, clientSecret } = settings;
  if (!token || !refreshToken || !clientId || !clientSecret)
    throw new ServiceError(
      "The token expires within 12 hours. To renew it, Downbeat needs `slack.refreshToken`, `slack.clientId` and `slack.clientSecret`, which `downbeat slack setup` sets.",
    );
  const held = async (what: string, reference: string): Promise<Held> => {
    const name = renewedSecret("slack", reference);
    if (name !== undefined) return { name, old: await secretFor(ports, what, reference) };
    throw new ServiceError(
      `Downbeat cannot renew ${reference}. Store it with \`downbeat secret set\`, under a name that starts with ${RENEWED_SECRETS.slack}.`,
    );
  };
  return {
    bot: await held("Slack token", token),
    refresher: await held("refresh token", refreshToken),
    clientId,
    clientSecret: await secretFor(ports, "client secret", clientSecret),
  };
}

export async function ageOf(
  ports: Ports,
  { apiUrl }: SlackSettings,
  { name, old: token }: Held,
  signal?: AbortSignal,
): Promise<"fresh" | "due" | "refused"> {
  const api = await slackApi({ apiUrl, token, clock: ports.clock, signal });
  const us = await api.auth
    .test()
    .catch(unlessError("token_expired", "token_revoked", "invalid_auth"));
  if (us === undefined) return "refused";
  if (us.expires_in !== undefined) return us.expires_in * 1000 > HALF_LIFE_MS ? "fresh" : "due";
  // Slack's reference does not promise that field.
  const { updatedAt = 0 } = (await readerOf(ports).get(SecretEntries, name)) ?? {};
  return ports.clock.now() - updatedAt < HALF_LIFE_MS ? "fresh" : "due";
}

/** Why the latest renewal failed, if it did. */
export async function readTrouble(ports: Ports): Promise<string | undefined> {
  const id = ServiceTimers.id({ ...TIMER, until: 0 });
  return (await readerOf(ports).get(ServiceTimers, id))?.trouble;
}

async function renewIfDue(
  ports: Ports,
  config: Config,
  renewal: Renewal,
  timer: ServiceTimer,
): Promise<void> {
  const { slack } = config;
  const rotation = await readRotation(ports, slack);
  const { bot } = rotation;
  const untroubled = { since: undefined, trouble: undefined };
  if (!isRotating(bot.old) || (await ageOf(ports, slack, bot)) === "fresh") {
    if (timer.trouble !== undefined) await changeTimer(ports, TIMER, untroubled);
    return;
  }
  try {
    await renew(ports, slack, rotation, renewal);
  } catch (error) {
    if (error instanceof ServiceError) await putOff(ports, config, timer, error);
    throw error;
  }
  await changeTimer(ports, TIMER, { ...untroubled, until: ports.clock.now() + REST_MS });
}

function renew(
  ports: Ports,
  { apiUrl }: SlackSettings,
  { bot, refresher, ...client }: Rotation,
  renewal: Renewal,
): Promise<void> {
  return renewal.replace(ports, [refresher, bot], async () => {
    const grant = { ...client, refreshToken: refresher.old };
    const { token, refreshToken } = await refresh({ apiUrl, clock: ports.clock }, grant);
    // The refresh token goes first: if a crash comes between the two, it gets another bot token.
    return [
      { ...refresher, token: refreshToken },
      { ...bot, token },
    ];
  });
}

/** Each wait is as long as the trouble has lasted. The team hears once of what will not pass. */
async function putOff(
  ports: Ports,
  config: Config,
  timer: ServiceTimer,
  { message, isLasting }: ServiceError,
): Promise<void> {
  const now = ports.clock.now();
  const { since = now } = timer;
  const trouble = `The bot token could not be renewed. ${message}`;
  const until = now + Math.min(Math.max(now - since, EVERY_MS), REST_MS);
  if (isLasting && trouble !== timer.trouble)
    await transact(ports, async (command) => notify(command, config, [trouble]));
  await changeTimer(ports, TIMER, { since, until, trouble });
}
