import * as z from "zod";
import { Usd } from "./money.ts";
import { closedObject } from "./validation.ts";

/** In UTC. A week starts on Monday, and the rolling window is today and the 29 days before. */
export const Window = z.enum(["month", "week", "rolling30", "total"]);
export type Window = z.infer<typeof Window>;

export const BudgetTerms = closedObject({
  usd: Usd.nullable().describe("Null takes an employee's cap away"),
  window: Window.optional().describe("By default the one that it has, or `month`"),
});
export type BudgetTerms = z.infer<typeof BudgetTerms>;

const Spend = z.object({
  spentUsd: z.number().describe("By beats that have ended"),
  computeUsd: z.number().describe("The part of that which is Fargate time"),
});

export const BudgetView = Spend.extend({
  scope: z.string().describe("`org`, an employee, or a goal"),
  capUsd: z.number().nullable(),
  window: Window,
  reservedUsd: z.number().describe("Drawn by beats that are running"),
  incident: z
    .object({
      kind: z.enum(["warning", "reached"]),
      openedAt: z.iso.datetime(),
      dismissedBy: z.string().optional(),
    })
    .optional(),
}).meta({ id: "Budget" });
export type BudgetView = z.infer<typeof BudgetView>;

const DaySpend = Spend.extend({ day: z.iso.date() });

export const BudgetHistory = BudgetView.extend({
  renewsAt: z.iso.datetime().optional().describe("When some spend next stops counting"),
  days: z
    .array(
      DaySpend.extend({
        soFarUsd: z.number().describe("The window's spend at the end of this day"),
      }),
    )
    .describe("From the window's first day to today. For `total`, the last 30"),
  earlierDays: z.array(DaySpend).default([]).describe("This month's days before those"),
});
export type BudgetHistory = z.infer<typeof BudgetHistory>;

export const SpendBy = z.enum(["employee", "requester", "goal"]);
export type SpendBy = z.infer<typeof SpendBy>;

export const SpendLine = Spend.extend({ name: z.string() });
export type SpendLine = z.infer<typeof SpendLine>;
