import * as z from "zod";
import { Window } from "../../protocol/budget.ts";
import type { Table } from "../table.ts";

const Micros = z.number().int();

/** `compute` is the part of `spent` that is Fargate time. */
const Spend = z.object({ spent: Micros, compute: Micros });
export type Spend = z.infer<typeof Spend>;

/** An incident stands while the cap and the period are the same, and the spend has not fallen. */
export const Incident = z.object({
  kind: z.enum(["warning", "reached"]),
  cap: Micros,
  period: z.string(),
  spent: Micros,
  at: z.number(),
  dismissedBy: z.string().optional(),
});
export type Incident = z.infer<typeof Incident>;

/** The money of `org`, of `org/<employee>`, or of `requester/<person>`, who has no cap. */
export const Account = z.object({
  id: z.string(),
  cap: z.object({ amount: Micros, window: Window }).optional(),
  /** By day in UTC, as far back as any window but `total` reaches. So a window can be changed. */
  days: z.record(z.string(), Spend),
  total: Spend,
  /** Drawn by live beats. */
  lent: Micros,
  /** A task is held for money that live beats may yet give back. */
  awaited: z.literal(true).optional(),
  incident: Incident.optional(),
});
export type Account = z.infer<typeof Account>;

export const Accounts: Table<Account> = {
  schema: Account,
  key: (id) => ({ pk: "accounts", sk: `account#${id}` }),
  id: (account) => account.id,
};

/** A provider has said that its limit is reached. */
const ProviderPause = z.object({
  /** `<provider's id>`, or `<provider's id>/<model>` where each model has its own quota. */
  provider: z.string(),
  /** `<role>/<its own model>`, for each role whose beats were found to need this model too. */
  alsoStops: z.array(z.string()).optional(),
  until: z.number(),
  /** How often in a row. */
  times: z.number(),
  detail: z.string(),
  /** The one call that is trying it again. */
  probe: z.object({ call: z.string(), at: z.number() }).optional(),
});
export type ProviderPause = z.infer<typeof ProviderPause>;

export const ProviderPauses: Table<ProviderPause> = {
  schema: ProviderPause,
  key: (provider) => ({ pk: "providers", sk: `pause#${provider}` }),
  id: (pause) => pause.provider,
};

/** What a model's calls have shown of how far their bounds can be trusted. */
const ModelHistory = z.object({
  /** `<provider's id>/<model>` */
  id: z.string(),
  /** The most by which a prompt was billed past its bound. */
  extraPromptTokens: z.number(),
  /** The longest reply that passed its limit, whole, since a lower limit may not shorten it. */
  overrunTokens: z.number(),
  /** In tokens. It is kept up only until the model is known to keep to a limit. */
  longestReply: z.number(),
  keepsLimit: z.boolean(),
});
export type ModelHistory = z.infer<typeof ModelHistory>;

export const ModelHistories: Table<ModelHistory> = {
  schema: ModelHistory,
  key: (id) => ({ pk: "providers", sk: `model#${id}` }),
  id: (history) => history.id,
};
