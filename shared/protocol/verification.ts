import * as z from "zod";
import { ModelName } from "./names.ts";
import { Declaration } from "./results.ts";
import { closedObject, explainIssues } from "./validation.ts";

/** A setting that is off, on with its defaults, or on with some of them changed. */
function optIn<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodDefault<z.ZodType<false | z.infer<z.ZodObject<Shape>>>> {
  const options = closedObject(shape) as z.ZodType<z.infer<z.ZodObject<Shape>>>;
  const forms = `give true, false, or an object with ${Object.keys(shape).join(" or ")}`;
  const setting = z.union([z.literal(false), options], {
    error: ({ input, errors }) =>
      typeof input === "object" ? explainIssues(errors[1] ?? []) || forms : forms,
  });
  return z.preprocess((given) => (given === true ? {} : given), setting).default(false);
}

const MAX_JUDGES = 7;

/** The integrity monitor's rules that a team can allow. */
export const RULES = [
  "ci",
  "test-script",
  "test-config",
  "checker-config",
  "runner-shadowed",
  "rewritten",
  "test-deleted",
  "skipped",
  "focused",
  "not-collected",
  "unreadable",
  "assertion-removed",
  "assertion-loosened",
  "assertion-conditional",
  "assertion-vacuous",
  "assertion-unreachable",
  "assertion-swallowed",
  "assertion-skipped",
  "early-exit",
  "patched-assertion",
  "under-test",
  "reads-tests",
  "always-equal",
  "keyed-answer",
  "regraded",
  "unrun",
] as const;
export type Rule = (typeof RULES)[number];

const Patterns = z
  .array(z.string().trim().min(1).max(200), { error: 'give a list, such as ["src/auth"]' })
  .max(100);

export const Allowance = closedObject({
  rule: z.enum(RULES, { error: `give one of ${RULES.join(", ")}` }),
  paths: Patterns.min(1),
  repo: z.string().min(1).max(200).optional(),
});
export type Allowance = z.infer<typeof Allowance>;

export const VerificationSettings = closedObject({
  integrity: z.boolean().default(true),
  declaredEdits: z.enum(["judge", "person"]).default("judge"),
  allow: z
    .array(Allowance, { error: 'give a list, such as [{ "rule": "unrun", "paths": ["e2e"] }]' })
    .max(100)
    .default([]),
  panel: optIn({
    judges: z.number().int().min(2).max(MAX_JUDGES).default(3),
    models: z
      .array(ModelName, { error: 'give a list, such as ["model-a", "model-b"]' })
      .min(1)
      .max(MAX_JUDGES)
      .optional(),
  }),
  agenticJudge: z.boolean().default(false),
  contracts: z.boolean().default(false),
  oracles: z.boolean().default(false),
  mutation: optIn({
    mutants: z.number().int().min(1).max(20).default(20),
    floor: z.number({ error: "give a share from 0 to 1, such as 0.6" }).min(0).max(1).optional(),
  }),
});

const RISKY_LINES = 400;
export const SENSITIVE_PATHS = [
  ...["auth", "authn", "authz", "authentication", "authorization", "oauth", "security", "crypto"],
  ...["secrets", "permissions", "iam", "billing", "payment", "payments", "migrate", "migrations"],
]
  .flatMap((word) => [`**/${word}/**`, `**/${word}[._-]*`])
  .concat(
    ...[".github/workflows/**", ".github/actions/**", ".circleci/**", ".gitlab-ci.yml"],
    ...["**/Jenkinsfile", "**/CODEOWNERS", "**/Dockerfile*", "**/*.tf", "**/.env*", ".gitmodules"],
    ".lfsconfig",
  );

export const RiskTiers = optIn({
  paths: Patterns.default(SENSITIVE_PATHS),
  lines: z.number().int().min(1).default(RISKY_LINES),
});

/** What the runner needs to know to tell a declared edit from one that must go back. */
export const Monitoring = z.object({
  declared: z.array(Declaration),
  justified: z.boolean().describe("Its author gave one reason for all edits"),
  allowed: z.array(Allowance),
  texts: z.tuple([]).describe("The runners of 0.1.0 refuse a claim without this"),
  paths: z.tuple([]).describe("Or without this"),
});
export type Monitoring = z.infer<typeof Monitoring>;

/** What the runner needs to know to ask one judge, or several. */
export const Judging = z.object({
  threshold: z.number(),
  cheapModel: z.string().optional().describe("Asked first, under `judgeTiers`"),
  panel: z.array(z.string()).optional().describe("A model for each judge"),
  agentic: z.boolean(),
});
export type Judging = z.infer<typeof Judging>;
