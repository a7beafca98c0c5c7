import type { Command } from "commander";
import { fetchOwnServer } from "../../shared/http/proxy.ts";
import { createClient } from "../../shared/protocol/client.ts";
import { describeError } from "../../shared/protocol/text.ts";
import { UsageError } from "../errors.ts";
import { checkLogin, forgetLogin, saveLogin } from "../login-file.ts";
import { plain } from "../output.ts";
import { readSecret } from "../secret-input.ts";
import type { Actions, Session } from "../session.ts";

export function defineLogin(program: Command, { act }: Actions): void {
  program
    .command("login")
    .description("make every command work on a deployed org; it asks for your token")
    .argument("<url>", "the stack's ApiUrl output")
    .option(
      "--secret <arn>",
      "take the first admin token from Secrets Manager, with your AWS credentials",
    )
    .action(act(login));
  program.command("logout").description("go back to local orgs").action(act(logout));
}

async function login(
  { env, output }: Session,
  url: string,
  { secret }: { secret?: string },
): Promise<undefined> {
  const token =
    secret === undefined
      ? env.DOWNBEAT_TOKEN || (await readSecret("Token"))
      : await fetchToken(secret);
  const checked = checkLogin(url, token);
  const { items: repos } = await createClient({ ...checked, fetch: fetchOwnServer }).listRepos({});
  await saveLogin(env, checked);
  const next =
    repos.length === 0
      ? "downbeat repo add <https-url> --token ref:secret/<name>"
      : "downbeat doctor";
  output.result({ url: checked.url }, () =>
    plain(`Commands now work on ${checked.url}.\nNext: ${next}`),
  );
}

async function logout({ env, output }: Session): Promise<undefined> {
  await forgetLogin(env);
  output.result({}, () => "Commands now work on local orgs. The token itself is not revoked.");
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
