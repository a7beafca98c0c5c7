import type { Window } from "../../../../shared/protocol/budget.ts";

/** To follow an amount. */
export const WINDOWS: Record<Window, string> = {
  month: "this month",
  week: "this week",
  rolling30: "in 30 days",
  total: "in all",
};
