import * as z from "zod";
import { KeyName } from "./names.ts";

/** Each is a key of the settings, and the prefix of its accounts' names. */
export const SERVICES = ["github", "gitea", "gitlab", "slack", "linear", "jira"];

/** Only a secret whose name starts so is renewed. On AWS, the heartbeat may write no other. */
export const RENEWED_SECRETS = { gitlab: "GITLAB_TOKEN", slack: "SLACK_BOT_TOKEN" };

/** Each service's webhooks come to its name below this. */
export const WEBHOOKS_PATH = "/webhooks";

export function webhookPath(service: string): string {
  return `${WEBHOOKS_PATH}/${service}`;
}

/** An address to which a credential is sent. */
export function serviceUrl(example: string): z.ZodURL {
  return z
    .url({ protocol: /^https?$/, error: `give an address such as ${example}`, abort: true })
    .refine((url) => {
      const { protocol, hostname, username } = new URL(url);
      return !username && (protocol === "https:" || ["127.0.0.1", "localhost"].includes(hostname));
    }, "use https://, with no credential in the address")
    .overwrite((url) => url.replace(/\/+$/, ""));
}

/** The label that gives a ticket to Downbeat. */
export const Label = z.string().trim().min(1).max(50).default("downbeat");

/** How many repairs a pull request gets before a person is asked. */
export const Rounds = z.number().int().min(0).max(50).default(5);

const Operator = z
  .string()
  .trim()
  .max(200)
  .regex(
    /^([\w.'+=#-]*@[A-Za-z\d-]+(\.[A-Za-z\d-]+)+|[\w:-]+)$/,
    "give an address, a whole domain as in @example.com, or an account's id",
  );

/** What the settings of every tracker that is no forge have. */
export const TrackerSettings = z.object({
  operators: z.array(Operator).max(1000).default([]).describe("Who may start, steer and approve"),
  repos: z
    .record(KeyName, z.string().trim().min(1).max(100))
    .default({})
    .describe("By channel, team or project, the name of its repository"),
});
export type TrackerSettings = z.infer<typeof TrackerSettings>;

/** How far a goal has come, as its thread is told. */
export const Phase = z.enum(["working", "held", "in_review", "done", "failed", "cancelled"]);
export type Phase = z.infer<typeof Phase>;
