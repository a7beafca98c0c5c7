import * as z from "zod";
import { Fleet } from "../../shared/aws/deployment.ts";
import { parseJson } from "../../shared/protocol/validation.ts";

const Text = z.string().min(1);

/** Every variable that the stack sets. Each function picks those that it needs. */
export const Variables = z.object({
  AWS_REGION: Text,
  DOWNBEAT_TABLE: Text,
  DOWNBEAT_BUCKET: Text,
  DOWNBEAT_QUEUE_URL: z.url(),
  DOWNBEAT_TIMER_GROUP: Text,
  DOWNBEAT_TIMER_FUNCTION: Text,
  DOWNBEAT_TIMER_ROLE: Text,
  DOWNBEAT_SECRET_PREFIX: Text,
  DOWNBEAT_SECRET_KEY: Text.optional(),
  DOWNBEAT_ADMIN_SECRET: Text,
  DOWNBEAT_HEARTBEAT_FUNCTION: Text,
  DOWNBEAT_API_URL: z.url(),
  DOWNBEAT_GATEWAY_URL: z.url().transform((url) => url.replace(/\/$/, "")),
  DOWNBEAT_FLEET: Text.transform(parseJson).pipe(Fleet),
});
export type Variables = z.infer<typeof Variables>;

export function readVariables<Name extends keyof Variables>(
  ...names: Name[]
): Pick<Variables, Name> {
  const results = names.map((name) => ({
    name,
    ...Variables.shape[name].safeParse(process.env[name]),
  }));
  const problems = results
    .filter(({ success }) => !success)
    .map(({ name }) => `${name} is ${process.env[name] ? "not valid" : "not set"}`);
  if (problems.length > 0) {
    throw new Error(
      `The environment variable ${problems.join(", and ")}. Run \`cdk deploy --revert-drift\` to restore it.`,
    );
  }
  return Object.fromEntries(results.map(({ name, data }) => [name, data])) as Pick<Variables, Name>;
}
