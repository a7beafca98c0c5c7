import { existsSync, readFileSync } from "node:fs";
import { RetentionDays } from "aws-cdk-lib/aws-logs";
import type { Node } from "constructs";
import * as z from "zod";
import { readTypedJson } from "../shared/protocol/typed-json.ts";
import { closedObject, explainInvalid, parseJson } from "../shared/protocol/validation.ts";

// A value is JSON when it comes from cdk.json, and text when it comes from `-c key=value`.
const Amount = z.union(
  [
    z.number(),
    z
      .string()
      .regex(/^\d*\.?\d+$/, "give a number")
      .transform(Number),
  ],
  { error: "give a number" },
);
const Flag = z.union([z.boolean(), z.stringbool()], { error: "give true or false" });
const listOf = (separator: RegExp) =>
  z.union(
    [
      z.array(z.string()),
      z.string().transform((text) => text.trim().split(separator).filter(Boolean)),
    ],
    {
      error: "give a list of texts, or one text with commas",
    },
  );
const List = listOf(/[\s,]+/);

// A tag's value may have spaces, so a space ends a pair only before the next key.
const Pairs = listOf(/\s*,\s*|(?<==\S*)\s+(?=[^\s,=]+=)/)
  .pipe(z.array(z.string().regex(/^[^=]+=/, "give key=value")))
  .transform((pairs) => Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/, 2))));
const TagKey = z.string().regex(/^(?!aws:).{1,128}$/i);
const Tags = z.union([z.record(TagKey, z.string()), Pairs.pipe(z.record(TagKey, z.string()))], {
  error: 'give key=value pairs, or an object of texts, with no key that begins with "aws:"',
});

function arnOf(service: string, resource: string, what: string): z.ZodString {
  const pattern = new RegExp(`^arn:aws:${service}:[a-z0-9-]+:\\d{12}:${resource}/\\S+$`);
  return z.string().regex(pattern, `give the ARN of ${what}`);
}

const Context = closedObject({
  stackName: z.string(),
  network: z.enum(["sealed", "open"]),
  zones: Amount,
  zoneIds: List,
  legacyZones: Amount,
  vpcId: z.string().regex(/^vpc-[0-9a-f]+$/, "give an id such as vpc-0abc123"),
  subnetIds: List,
  runnerCidr: z.string(),
  privateHosts: List,
  fixedEgress: Flag,
  guardDuty: Flag,
  dnsNames: List,
  dnsServers: List.pipe(z.array(z.ipv4()).min(1)),
  vcpus: Amount,
  memoryGiB: Amount,
  diskGiB: Amount,
  architecture: z.enum(["x86_64", "arm64"]),
  spot: Flag,
  packages: List,
  engines: List,
  images: List,
  runnerImage: z
    .string()
    .regex(/^[a-z0-9][a-z0-9._/-]*:[\w.-]+$/, "give an ECR repository and a tag, as name:tag"),
  alarmEmail: z.email(),
  logRetentionDays: Amount.pipe(z.enum(RetentionDays)),
  cloudWatchDashboard: Flag,
  tags: Tags,
  domainName: z.string().min(1),
  certificateArn: arnOf("acm", "certificate", "a certificate in ACM"),
  webAclArn: z.string(),
  kmsKeyArn: arnOf("kms", "key", "a key, and not of an alias"),
  permissionsBoundary: z
    .string()
    .regex(/^(arn:aws:iam::(\d{12}|aws):policy\/)?[\w+=,.@/-]+$/, "give a policy's name or ARN"),
  tableName: z.string(),
  bucketName: z.string(),
})
  .partial()
  .refine(
    ({ domainName, certificateArn }) =>
      (domainName === undefined) === (certificateArn === undefined),
    "give both domainName and certificateArn, or neither",
  );
export const CONTEXT_KEYS = Object.keys(Context.shape);
export type Context = z.infer<typeof Context>;

/** The CDK's command has read this file already, and taken the last of any key that is repeated. */
export function checkContextFile(path = "cdk.json"): void {
  if (!existsSync(path)) return;
  const file = readTypedJson(path, new TextDecoder().decode(readFileSync(path)));
  // The CDK's command reads a `tags` of its own there.
  const astray = Object.keys(file ?? {}).find(
    (key) => key !== "tags" && CONTEXT_KEYS.includes(key),
  );
  if (astray !== undefined)
    throw new Error(`Downbeat: ${astray} has no effect there. Move it under "context" in ${path}.`);
}

export function readContext(node: Node): Context {
  const given = Object.entries(node.getAllContext())
    .filter(([key]) => isMeantAsOption(key))
    .map(([key, value]) => [key, unquote(value)]);
  const context = Context.safeParse(Object.fromEntries(given));
  if (!context.success) throw new Error(`Downbeat: bad context: ${explainInvalid(context.error)}`);
  return context.data;
}

/** The CDK's own flags and look-ups share the context, and none of their keys is one plain word. */
function isMeantAsOption(key: string): boolean {
  const joined = key.replaceAll("-", "").toLowerCase();
  return /^\w+$/.test(key) || CONTEXT_KEYS.some((known) => known.toLowerCase() === joined);
}

/** `-c` gives a list or an object that was copied from cdk.json as text. */
function unquote(value: unknown): unknown {
  return typeof value === "string" && /^[[{]/.test(value) ? (parseJson(value) ?? value) : value;
}
