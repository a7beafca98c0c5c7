import { ServiceError } from "../kernel/core/connector.ts";
import { clip } from "../protocol/text.ts";

const LIMIT_MS = 60_000;

/** Slack's own trouble, and a credential's, which is put right more often than not. */
const PASSING =
  /^(internal_error|fatal_error|service_unavailable|request_timeout|team_added_to_org|org_login_required)$/;
const BAD_TOKEN = /^(not_authed|invalid_auth|token_revoked|token_expired|account_inactive)$/;
const BAD_GRANT = /^(invalid_refresh_token|invalid_grant|invalid_client_id|bad_client_secret)$/;
const OUTSIDE = /^(not_in_channel|channel_not_found)$/;

/** An answer with the status 200, and `ok: false`. */
class NotOk extends ServiceError {
  code = "";
}

export function refusalOf(
  method: string,
  { error: code = "", needed }: { error?: string; needed?: string },
  now: number,
): ServiceError {
  // The SDK gives a body that is no JSON as the error.
  if (!/^[a-z\d_]+$/.test(code))
    return new ServiceError(`The answer to ${method} is not Slack's. Check \`slack.apiUrl\`.`);
  const text = clip(`Slack refused ${method}: ${code}.${adviceOn(code, needed)}`, 500);
  if (/^rate_?limited$/.test(code)) return new ServiceError(text, { until: now + LIMIT_MS });
  const isLasting = !PASSING.test(code) && !BAD_TOKEN.test(code);
  return Object.assign(new NotOk(text, { isLasting }), { code });
}

function adviceOn(code: string, scope: string | undefined): string {
  if (BAD_GRANT.test(code))
    return " Give `downbeat slack setup` the app's present tokens, from OAuth & Permissions, and its client id and secret.";
  if (code === "token_expired") return " `downbeat doctor` says whether it will be renewed.";
  if (BAD_TOKEN.test(code)) return " `slack.token` must be the bot token of an installed app.";
  if (OUTSIDE.test(code)) return " Invite the app to the channel.";
  return scope ? ` Give the app the scope ${scope}, and install it again.` : "";
}

/** For `catch`: these errors are an answer, and no trouble. */
export function unlessError(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof NotOk && codes.includes(error.code)) return undefined;
    throw error;
  };
}
