import type { Command } from "commander";
import type { Settings } from "../../shared/protocol/config.ts";
import { readTypedJson } from "../../shared/protocol/typed-json.ts";
import { parseJson } from "../../shared/protocol/validation.ts";
import { readConfigFile } from "../config-file.ts";
import { withOrg } from "../connection.ts";
import { asUsageError } from "../file-problems.ts";
import { plain } from "../output.ts";
import { unwrapServers } from "../pasted-servers.ts";
import type { Actions, Session } from "../session.ts";

/** These settings are text, even when they look like JSON, as the command `true` does. */
const TEXT_SETTING =
  /^((setup|test|taskTest)Command|models\..*|(.*\.)?(env|setupEnv)\..*|.*\.(model|ready)|(services|(.*\.)?mcpServers)\..*\.(command|headers\..*))$/;

export function defineConfig(program: Command, { act }: Actions): void {
  const config = program.command("config").description("see or change the org's settings");
  config.command("show").description("print the settings, with their defaults").action(act(show));
  config
    .command("set")
    .description("change one setting; null restores its default")
    .argument("<key>", "such as concurrency, or limits.attempts")
    .argument("<value>", "text, or JSON")
    .action(act(set));
  config
    .command("apply")
    .description("merge the settings in a file into the org's")
    .argument("<file>", "a JSON file; comments are allowed")
    .action(act(apply));
}

async function show(session: Session): Promise<undefined> {
  const { effective } = await withOrg(session, ({ api }) => api.getConfig({}));
  session.output.result(effective, () => plain(JSON.stringify(effective, null, 2)));
}

function set(session: Session, key: string, text: string): Promise<undefined> {
  const json = parseJson(text);
  const isText = json === undefined || (json !== null && TEXT_SETTING.test(key));
  const value = isText ? text : asUsageError(() => readTypedJson(key, text, pathOf(key).at(-1)));
  const given = /(^|\.)mcpServers$/.test(key) ? unwrapServers(value) : value;
  const patch = pathOf(key).reduceRight<unknown>((inner, name) => ({ [name]: inner }), given);
  return change(session, patch as Settings, value === null ? `Unset ${key}.` : `Set ${key}.`);
}

async function apply(session: Session, file: string): Promise<undefined> {
  return await change(session, await readConfigFile(session.cwd, file), `Applied ${file}.`);
}

async function change(session: Session, body: Settings, done: string): Promise<undefined> {
  const { effective } = await withOrg(session, ({ api }) => api.patchConfig({ body }));
  session.output.result(effective, () => plain(done));
}

/** A model's name may have dots of its own. */
function pathOf(key: string): string[] {
  const price = /^(prices)\.(.+?)(?:\.(\w+PerMTok))?$/.exec(key);
  return price ? price.slice(1).filter(Boolean) : key.split(".");
}
