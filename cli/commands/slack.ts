import type { Command } from "commander";
import { ServiceError } from "../../shared/kernel/core/connector.ts";
import { systemClock } from "../../shared/kernel/core/system.ts";
import type { Client } from "../../shared/protocol/client.ts";
import { RENEWED_SECRETS } from "../../shared/protocol/services.ts";
import { SLACK, SlackSettings } from "../../shared/protocol/slack.ts";
import { explainInvalid } from "../../shared/protocol/validation.ts";
import { manifestFor } from "../../shared/slack/manifest.ts";
import { type Grant, isRotating, refresh } from "../../shared/slack/refresh.ts";
import { unlessError } from "../../shared/slack/refusals.ts";
import { commaList } from "../arguments.ts";
import { withOrg } from "../connection.ts";
import { EXIT, UsageError } from "../errors.ts";
import { oneLine } from "../output.ts";
import { publicUrlFor } from "../public-url.ts";
import { readSecrets } from "../secret-input.ts";
import type { Actions, Session } from "../session.ts";

const SECRETS = {
  signingSecret: "SLACK_SIGNING_SECRET",
  clientSecret: "SLACK_CLIENT_SECRET",
  refreshToken: `${RENEWED_SECRETS.slack}_REFRESH`,
  token: RENEWED_SECRETS.slack,
};
const MAX_NAME_CHARACTERS = 35;

type Credentials = { signingSecret: string; token: string } & Partial<Grant>;

interface SetupFlags {
  operators?: string[];
  name: string;
  url?: string;
  manifest?: boolean;
}

export function defineSlack(program: Command, { act }: Actions): void {
  program
    .command("slack")
    .description("connect the org to Slack")
    .command("setup")
    .description("make a Slack app from a manifest, and store its secrets")
    .option("--operators <who>", "who may give work: addresses, @domains or member ids", commaList)
    .option("--name <name>", "what people will mention", "Downbeat")
    .option("--url <address>", "where Slack can reach this org (default: a deployed org's own)")
    .option("--manifest", "only print the manifest")
    .action(act(setup));
}

async function setup(session: Session, flags: SetupFlags): Promise<number> {
  const { output } = session;
  const name = flags.name.trim();
  if (name === "" || name.length > MAX_NAME_CHARACTERS)
    throw new UsageError(`Slack takes a --name of 1 to ${MAX_NAME_CHARACTERS} characters.`);
  const publicUrl = await publicUrlFor(SLACK.title, session, flags.url);
  const manifest = manifestFor({ name, publicUrl });
  if (flags.manifest) {
    output.result(manifest, () => JSON.stringify(manifest, null, 2));
    return EXIT.ok;
  }

  const connection = await withOrg(session, async ({ api }) => {
    const { apiUrl, operators } = await checkReady(api, flags);
    output.notice(invitation(apiUrl, manifest));
    const { detail, ...credentials } = await askForSecrets(apiUrl).catch(nothingStored);
    await store(api, credentials, operators);
    return { detail, operators };
  });
  output.result(connection, () =>
    [
      `Stored the app's secrets: ${oneLine(connection.detail)}.`,
      "Slack could not verify the org's address before now. Under Event Subscriptions, press Retry, and save.",
      `Then invite @${name} to a channel, and mention it.`,
    ].join("\n"),
  );
  return EXIT.ok;
}

/** What could keep the secrets from being stored is tried before anybody makes an app. */
async function checkReady(api: Client, { operators }: SetupFlags): Promise<SlackSettings> {
  await api.listSecrets({ query: {} });
  await api.foundOrg({});
  const slack = SlackSettings.parse((await api.getConfig({})).effective.slack);
  const wanted = SlackSettings.safeParse({ ...slack, operators: operators ?? slack.operators });
  if (!wanted.success) throw new UsageError(`Bad --operators: ${explainInvalid(wanted.error)}`);
  if (wanted.data.operators.length > 0) return wanted.data;
  throw new UsageError(
    "Say who may give work from Slack, as in --operators pat@example.com, or @example.com for a whole domain.",
  );
}

function invitation(apiUrl: string, manifest: object): string {
  const site = new URL(apiUrl).origin.replace("//slack", "//api.slack");
  const json = encodeURIComponent(JSON.stringify(manifest));
  return [
    `Open this link, choose your workspace, and create the app:\n\n  ${site}/apps?new_app=1&manifest_json=${json}\n`,
    "Its signing secret is under Basic Information. Under Install App, install it to get its bot token.\n",
  ].join("\n");
}

async function askForSecrets(apiUrl: string): Promise<Credentials & { detail: string }> {
  const [signingSecret = "", token = "", ...more] = await readSecrets(
    "Signing secret",
    "Bot token",
  );
  if (!/^[\w-]+$/.test(signingSecret) || /^xox/.test(signingSecret) || !/^[\w.-]+$/.test(token))
    throw new UsageError("Give the signing secret and then the bot token, on a line each.");
  const grant = isRotating(token) ? await askForGrant(more) : undefined;
  const server = { apiUrl, clock: systemClock };
  const { checkToken } = await import("../../shared/slack/doctor.ts");
  // A refresh token outlasts its bot token, which has often expired by the time a person steps in.
  const renewable = grant ? ["token_expired", "token_revoked"] : [];
  const verdict = await checkToken({ ...server, token }).catch(unlessError(...renewable));
  const { status, detail } = verdict ?? { status: "ok", detail: "its expired token is renewed" };
  if (status !== "ok") throw new ServiceError(detail);
  // Only a renewal shows that renewal works. It uses the refresh token up, so it comes last.
  const renewed = grant && { ...grant, ...(await refresh(server, grant)) };
  return { signingSecret, token, ...renewed, detail };
}

async function askForGrant(piped: string[]): Promise<Grant> {
  const [refreshToken = "", clientId = "", clientSecret = ""] = process.stdin.isTTY
    ? await readSecrets("Refresh token", "Client id", "Client secret")
    : piped;
  if (refreshToken.startsWith("xoxe-") && /^[\d.]+$/.test(clientId) && /^\w+$/.test(clientSecret))
    return { refreshToken, clientId, clientSecret };
  throw new UsageError(
    "This app has token rotation. After the bot token, give the refresh token, the client id and the client secret, on a line each.",
  );
}

function nothingStored(error: unknown): never {
  throw error instanceof ServiceError ? new Error(`${error.message} Nothing was stored.`) : error;
}

/** What an earlier app had for token rotation is unset, if this one has none. */
async function store(api: Client, given: Credentials, operators: string[]): Promise<void> {
  const slack: Record<string, unknown> = { operators, clientId: given.clientId ?? null };
  for (const [setting, name] of Object.entries(SECRETS)) {
    const value = given[setting as keyof typeof SECRETS];
    if (value !== undefined) await api.putSecret({ params: { name }, body: { value } });
    slack[setting] = value === undefined ? null : `ref:secret/${name}`;
  }
  await api.patchConfig({ body: { slack } });
}
