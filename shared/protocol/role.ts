import * as z from "zod";
import { Engine, Limits, Seconds } from "./config.ts";
import { Obligations, OutcomeKind } from "./done.ts";
import { McpServers } from "./mcp.ts";
import { MemoryScope } from "./memory.ts";
import { Usd } from "./money.ts";
import { ModelName, Name, prose } from "./names.ts";
import { DeclaredRoutine } from "./routine.ts";
import { Trust } from "./trust.ts";
import { closedObject } from "./validation.ts";
import { Variables } from "./variables.ts";

/** A role is data. The kernel acts on its `duty` and its `outcome`, never on its name. */
export const Role = closedObject({
  name: Name,
  description: z.string().trim().max(300).default("").describe("Tells managers what to give it"),
  duty: z.enum(["build", "manage", "review", "learn", "evolve"]).default("build"),
  outcome: OutcomeKind.default("code"),
  access: z
    .enum(["write", "read"])
    .default("write")
    .describe("`read` gives its agent no editing tools"),
  tier: z.enum(["strong", "balanced", "fast"]).default("balanced"),
  model: ModelName.optional(),
  engine: Engine.optional(),
  trust: Trust.optional(),
  env: Variables.optional(),
  mcpServers: McpServers.optional(),
  beatBudgetUsd: Usd.default(8),
  limits: closedObject({
    timeoutSeconds: Seconds.optional(),
    agentSteps: Limits.shape.agentSteps.unwrap().optional(),
    contextTokens: Limits.shape.contextTokens.unwrap().optional(),
    outputTokens: Limits.shape.outputTokens.unwrap().optional(),
  }).optional(),
  done: Obligations.optional().describe("By default a review, and for code the tests too"),
  remembers: MemoryScope.default("project").describe("The scope of its beats' memory records"),
  recalls: z
    .array(MemoryScope)
    .optional()
    .describe("By default all, but for a reviewer only `private`"),
  routines: z.array(DeclaredRoutine).max(10).optional(),
  prompt: prose(20_000).optional(),
});
export type Role = z.infer<typeof Role>;
export type RoleInput = z.input<typeof Role>;

export const RoleView = Role.extend({
  builtIn: z.boolean(),
  modelInUse: z.string().optional().describe("In a list: what its next beat would call"),
});
export type RoleView = z.infer<typeof RoleView>;
