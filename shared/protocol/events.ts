import { z } from "zod";

export const EventType = z.enum([
  "goal.submitted",
  "goal.published",
  "baseline.detected",
  "baseline.merged",
  "baseline.passed",
  "baseline.failed",
  "beat.started",
  "beat.delayed",
  "beat.faulted",
  "beat.interrupted",
  "plan.accepted",
  "work.finished",
  "work.rejected",
  "work.verified",
  "work.accepted",
  "task.held",
  "task.resumed",
  "task.retried",
  "task.done",
  "task.failed",
  "task.cancelled",
  "scenario.dropped",
  "budget.raised",
  "budget.set",
  "budget.warning",
  "budget.reached",
  "budget.dismissed",
  "provider.paused",
  "task.assigned",
  "dod.revised",
  "gate.opened",
  "mail.sent",
  "mail.escalated",
  "mail.dropped",
  "outcome.delivered",
  "outcome.undelivered",
  "employee.hired",
  "employee.changed",
  "employee.terminated",
  "role.defined",
  "routine.revised",
  "routine.changed",
  "routine.fired",
  "routine.held",
  "org.imported",
  "notify.failed",
  "trust.changed",
  "approval.requested",
  "approval.approved",
  "approval.denied",
  "approval.returned",
  "approval.withdrawn",
]);
export type EventType = z.infer<typeof EventType>;

export const Event = z
  .object({
    id: z.string().describe("Unique, and sorts in order within a goal"),
    type: z.string().describe(`One of ${EventType.options.join(", ")}. More may be added`),
    at: z.iso.datetime(),
    goal: z.string().describe("`org` for an event of the org itself, whose `task` is empty"),
    task: z.string(),
    label: z.string().describe("The task's, or the name of the employee, role or routine"),
    message: z.string(),
  })
  .meta({ id: "Event" });
export type Event = z.infer<typeof Event>;

export const EventPage = z.object({
  items: z.array(Event),
  cursor: z.string().describe("Pass it back to get what follows, now or later"),
  more: z.boolean().describe("Whether there may be more to read right now"),
});
export type EventPage = z.infer<typeof EventPage>;
