import * as z from "zod";
import type { Identity } from "./commits.ts";
import { closedObject } from "./validation.ts";
import { SecretRef } from "./variables.ts";

export const WEBHOOK_PATH = "/webhooks/github";

const ApiUrl = z
  .url({
    protocol: /^https?$/,
    error: "give an address such as https://github.example.com/api/v3",
    abort: true,
  })
  .refine((url) => {
    const { protocol, hostname, username } = new URL(url);
    return !username && (protocol === "https:" || ["127.0.0.1", "localhost"].includes(hostname));
  }, "use https://, with no credential in the address")
  .overwrite((url) => url.replace(/\/+$/, ""));

export const GitHubSettings = closedObject({
  apiUrl: ApiUrl.default("https://api.github.com"),
  webhookSecret: SecretRef.optional(),
  appId: z.coerce.number<number | string>().int().positive().optional(),
  privateKey: SecretRef.optional(),
  account: z
    .string()
    .max(100)
    .optional()
    .describe("The App serves no other account's repositories"),
  workflows: z.boolean().default(false).describe("The App may push workflow files"),
  token: SecretRef.optional().describe("For a repository that has no token of its own"),
  label: z.string().trim().min(1).max(50).default("downbeat"),
  rounds: z.number().int().min(0).max(50).default(5),
});
export type GitHubSettings = z.infer<typeof GitHubSettings>;

/** Where the pages and the repositories are. Enterprise Server has its API below them. */
export function webUrlOf({ apiUrl }: Pick<GitHubSettings, "apiUrl">): string {
  const { protocol, host } = new URL(apiUrl);
  return `${protocol}//${/\/api\/v3$/.test(apiUrl) ? host : host.replace(/^api\./, "")}`;
}

/** The address by which GitHub knows a user in a commit, and which gives none of theirs away. */
export function noReplyIdentity(
  settings: Pick<GitHubSettings, "apiUrl">,
  { id, login }: { id?: number; login: string },
): Identity | undefined {
  if (id === undefined || !/^[\w-]{1,100}$/.test(login)) return undefined;
  const { hostname } = new URL(webUrlOf(settings));
  return { name: login, email: `${id}+${login}@users.noreply.${hostname}` };
}

/** The conclusions of a check run, and the states of a commit status, that call for a repair. */
export const FAILED_CHECK = ["failure", "timed_out", "error"];
