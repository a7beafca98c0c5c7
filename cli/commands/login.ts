import { type Command, Option } from "commander";
import { fetchOwnServer } from "../../shared/http/proxy.ts";
import { ApiError, type Client, createClient } from "../../shared/protocol/client.ts";
import { describeError } from "../../shared/protocol/text.ts";
import { UsageError } from "../errors.ts";
import { checkAddress, checkLogin, forgetLogin, savedLogin, saveLogin } from "../login-file.ts";
import { plain } from "../output.ts";
import { readSecret } from "../secret-input.ts";
import type { Actions, Session } from "../session.ts";
import { signInAtTerminal } from "../sign-in.ts";

interface LoginFlags {
  secret?: string;
  sso?: boolean;
}

export function defineLogin(program: Command, { act }: Actions): void {
  program
    .command("login")
    .description(
      "make every command work on a deployed org; it signs you in, or asks for your token",
    )
    .argument("<url>", "the stack's ApiUrl output")
    .option(
      "--secret <arn>",
      "take the first admin token from Secrets Manager, with your AWS credentials",
    )
    .addOption(
      new Option(
        "--sso",
        "use single sign-on (default on a terminal, if the org has it)",
      ).conflicts("secret"),
    )
    .option("--no-sso", "ask for a token, even if the org has single sign-on")
    .action(act(login));
  program.command("logout").description("go back to local orgs").action(act(logout));
}

async function login(session: Session, given: string, flags: LoginFlags): Promise<undefined> {
  const { env, output } = session;
  const url = checkAddress(given);
  const api = createClient({ url, fetch: fetchOwnServer });
  const usesSso = flags.sso ?? (flags.secret === undefined && (await offersSso(session, api)));
  const made = usesSso ? await signInAtTerminal(api, output) : undefined;
  const checked = checkLogin(url, made?.token ?? (await readToken(session, flags)));
  const { items: repos } = await createClient({ ...checked, fetch: fetchOwnServer }).listRepos({});
  await saveLogin(env, { ...checked, signedIn: made?.signedIn });
  const next =
    repos.length === 0
      ? "downbeat repo add <https-url> --token ref:secret/<name>"
      : "downbeat doctor";
  const who = made && { name: made.name, scope: made.scope, expiresAt: made.expiresAt };
  const signedIn = who ? `Signed in as ${who.name} (${who.scope}), until ${who.expiresAt}.\n` : "";
  const advice = who?.scope === "viewer" ? "downbeat status" : next;
  output.result({ url, ...who }, () =>
    plain(`${signedIn}Commands now work on ${url}.\nNext: ${advice}`),
  );
}

/** A script gives its token by a pipe or a variable, and must not be asked to sign in. */
async function offersSso({ env, output }: Session, api: Client): Promise<boolean> {
  if (env.DOWNBEAT_TOKEN || !output.streams.stdin.isTTY) return false;
  try {
    return (await api.getSignIn({})).provider !== undefined;
  } catch (error) {
    // An org of an earlier release has no such route.
    if (error instanceof ApiError && error.status === 404) return false;
    throw error;
  }
}

async function readToken({ env }: Session, { secret }: LoginFlags): Promise<string> {
  if (secret !== undefined) return await fetchToken(secret);
  return env.DOWNBEAT_TOKEN || (await readSecret("Token"));
}

async function logout({ env, output }: Session): Promise<undefined> {
  // A damaged file must not stand in the way of its own removal.
  const saved = await savedLogin(env).catch(() => undefined);
  await forgetLogin(env);
  let fate = "The token itself is not revoked.";
  if (saved?.signedIn) {
    const api = createClient({ url: saved.url, fetch: fetchOwnServer });
    fate = await api.signOut({ body: { token: saved.token } }).then(
      () => "You are signed out.",
      (error) => `The sign-in lasts until it expires. ${describeError(error)}`,
    );
  }
  output.result({}, () => plain(`Commands now work on local orgs. ${fate}`));
}

async function fetchToken(arn: string): Promise<string> {
  const region = /^arn:[\w-]+:secretsmanager:([\w-]+):/.exec(arn)?.[1];
  if (region === undefined)
    throw new UsageError(
      "--secret takes the secret's ARN, which is the stack's AdminTokenSecret output.",
    );
  const { ManagedSecrets } = await import("../../shared/aws/managed-secrets.ts");
  const { awsThroughProxy } = await import("../../shared/aws/proxy.ts");
  const secrets = new ManagedSecrets("", { region, ...(await awsThroughProxy()) });
  return await secrets.read(arn).catch((error: unknown) => {
    throw new UsageError(
      `Cannot read the token: ${describeError(error)}. Use the AWS credentials that deployed the stack.`,
    );
  });
}
