import * as z from "zod";
import { type Placeholder, secretsIn } from "./mcp-placeholders.ts";
import { closedObject } from "./validation.ts";
import { findRawSecret, Variables } from "./variables.ts";

export const MAX_MCP_SERVERS = 20;

const Line = (max: number): z.ZodString =>
  z
    .string()
    .max(max)
    .regex(/^[^\p{Cc}\u00A0]*$/u, "it has a control character or a no-break space; type it again");

const ADDRESS = /^https?:\/\/[\w.:[\]-]+([/?]\S*)?$/i;
const Address = z
  .string()
  .trim()
  .max(2000)
  .refine(
    (url) => ADDRESS.test(url) && URL.canParse(url),
    "give an http:// or https:// address, with its host written out and any credential in `headers`",
  );

const Headers = z.record(z.string().regex(/^[\w-]{1,100}$/), Line(4000).trim(), {
  error: ({ code }) =>
    code === "invalid_key" ? "a header's name has only letters, digits, _ and -" : undefined,
});

const Argument = z.string({ error: "give text, in quotes" }).max(4000);

const Fields = closedObject({
  type: z
    .enum(["stdio", "local", "http", "streamable-http", "streamableHttp", "remote", "sse"])
    .optional(),
  command: Line(2000).trim().min(1).optional().describe("It runs in the sandbox"),
  args: z.array(Argument, { error: 'give a list, such as ["-y", "a-server"]' }).max(100).optional(),
  env: Variables.optional(),
  cwd: Line(500).min(1).optional().describe("From the checkout. By default, a scratch folder"),
  url: Address.optional().describe("The supervisor calls it, and the agent never sees `headers`"),
  serverUrl: Address.optional().describe("Another name for `url`"),
  httpUrl: Address.optional().describe("Another name for `url`"),
  headers: Headers.optional(),
  tools: z
    .array(Line(200).trim().min(1), { error: 'give a list of names, such as ["search", "get_*"]' })
    .min(1, "name a tool, or set `disabled`")
    .max(200)
    .optional()
    .describe("The only tools that agents may call. `*` stands for any characters"),
  lowTrust: z.boolean().optional().describe("Work below standard trust gets it too"),
  timeoutSeconds: z.number().positive().max(3600).optional().describe("To start, and for a call"),
  disabled: z.boolean().optional(),
  description: z.string().max(1000).optional(),
  autoApprove: z.array(z.string()).optional().describe("Ignored: no call waits for a person"),
  alwaysAllow: z.array(z.string()).optional().describe("Ignored: no call waits for a person"),
});
export type McpServer = z.infer<typeof Fields>;

const McpServer = Fields.superRefine((server, context) => {
  const message = findConflict(server);
  if (message !== undefined) context.addIssue({ code: "custom", message });
});

/** The `mcpServers` of servers' READMEs, with a few keys of our own. */
export const McpServers = z
  .record(Line(100).min(1), McpServer, {
    error: ({ code }) =>
      code === "invalid_type"
        ? 'give them by name, as { "docs": { "url": "…" }, "browser": { "command": "…" } }'
        : undefined,
  })
  .refine((all) => Object.keys(all).length <= MAX_MCP_SERVERS, `give ${MAX_MCP_SERVERS} at most`)
  .meta({ id: "McpServers" });
export type McpServers = z.infer<typeof McpServers>;

const Values = z.record(z.string(), z.string());
const Granted = z.object({
  name: z.string(),
  tools: z.array(z.string()).optional(),
  timeoutSeconds: z.number(),
});
const CommandServer = Granted.extend({
  argv: z.array(z.string()),
  env: Values,
  cwd: z.string().optional(),
});
export type CommandServer = z.infer<typeof CommandServer>;
const RemoteServer = Granted.extend({ url: z.string(), headers: Values, isSse: z.boolean() });
export type RemoteServer = z.infer<typeof RemoteServer>;

/** A server as a runner is given it, with its secrets filled in. */
export const GrantedServer = z.union([CommandServer, RemoteServer]);
export type GrantedServer = z.infer<typeof GrantedServer>;

export function addressOf({ url, serverUrl, httpUrl }: McpServer): string | undefined {
  return url ?? serverUrl ?? httpUrl;
}

/** The secrets that a server needs. An argument may also name one of its variables. */
export function secretsOf(server: McpServer): Placeholder[] {
  const { command = "", args = [], env = {}, headers = {} } = server;
  const values = [addressOf(server) ?? "", ...Object.values(env), ...Object.values(headers)];
  return [
    ...values.flatMap((text) => secretsIn(text)),
    ...[command, ...args].flatMap((word) => secretsIn(word, Object.keys(env))),
  ];
}

function findConflict(server: McpServer): string | undefined {
  const { type, command, disabled, lowTrust } = server;
  const given = (...keys: (keyof McpServer)[]): string[] =>
    keys.filter((key) => Object.keys(server[key] ?? {}).length > 0);
  const [first, second] = given("command", "url", "serverUrl", "httpUrl");
  if (first === undefined) return disabled ? undefined : "give `command` or `url`";
  if (second !== undefined) return `it has both \`${first}\` and \`${second}\`; set one to null`;
  const isCommand = command !== undefined;
  const [stray] = isCommand ? given("headers") : given("args", "env", "cwd");
  if (stray !== undefined) return `\`${stray}\` does not go with \`${first}\``;
  if (type !== undefined && isCommand !== (type === "stdio" || type === "local"))
    return `the type "${type}" does not go with \`${first}\``;
  if (secretsOf(server).length === 0) return undefined;
  if (isCommand && lowTrust)
    return "below standard trust no secret enters the sandbox, so a command that has one cannot be `lowTrust`";
  const isExposed = /^http:\/\/(?!(127\.0\.0\.1|localhost|\[::1\])([:/?]|$))/i;
  return isExposed.test(addressOf(server) ?? "")
    ? "use https://, or the credential would travel in the clear"
    : undefined;
}

const CREDENTIAL_NAME = /(^|[-_])(authorization|cookie|key)$|(token|secret|password|apikey)$/i;

/** Why these servers may not be stored, if one seems to hold a secret. */
export function findRawSecretInServers(
  where: string,
  servers: McpServers = {},
): string | undefined {
  const problems = Object.entries(servers).flatMap(([name, server]) => {
    const at = `${where}.${name}`;
    const env = Object.entries(server.env ?? {}).filter(([, value]) => !hasSecret(value));
    const [place] = namedValues(server).find(([, key, value]) => isRaw(key, value)) ?? [];
    return [
      findRawSecret(`${at}.env`, Object.fromEntries(env)),
      place &&
        `${at}.${place} looks like a secret. Store it with \`downbeat secret set NAME\`, and write \${NAME} in its place.`,
    ];
  });
  return problems.find(Boolean);
}

/** Each header, parameter and argument: where it is, the name that it is given under, its value. */
function namedValues(server: McpServer): (readonly [string, string, string])[] {
  const { headers = {}, args = [], command = "" } = server;
  const address = addressOf(server);
  const parameters = address === undefined ? [] : [...new URL(address).searchParams];
  const words = [...command.split(" "), ...args];
  return [
    ...Object.entries(headers).map(([key, value]) => [`headers.${key}`, key, value] as const),
    ...parameters.map(([key, value]) => ["url", key, value] as const),
    ...words.map((word, at) => {
      const flag = /^--[\w-]+$/.exec(word.startsWith("-") ? "" : (words[at - 1] ?? ""))?.[0];
      const [, key = flag ?? "", value = word] = /^([\w-]+)[=:] ?(?!\/\/)(.+)$/.exec(word) ?? [];
      return ["args", key, value] as const;
    }),
  ];
}

function isRaw(key: string, value: string): boolean {
  if (value === "" || hasSecret(value)) return false;
  return CREDENTIAL_NAME.test(key) || findRawSecret("", { value }) !== undefined;
}

function hasSecret(text: string): boolean {
  return secretsIn(text).length > 0;
}
