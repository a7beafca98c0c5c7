import * as z from "zod";
import { EventPage } from "../events.ts";
import { HeartbeatReport, StatusView } from "../org.ts";
import { Person } from "../people.ts";
import { OrgReport } from "../report.ts";
import { HeldRoutine } from "../routine.ts";
import { FlakyTest } from "../suite.ts";
import { TaskView } from "../task.ts";
import { defineRoutes, Paging, pageOf } from "./route.ts";

export const orgRoutes = defineRoutes({
  me: {
    method: "get",
    path: "/v1/me",
    summary: "See whose token this is, and its scope",
    access: "viewer",
    response: Person,
  },
  status: {
    method: "get",
    path: "/v1/status",
    summary: "See what is running, open and lately ended",
    access: "viewer",
    response: StatusView,
  },
  stuck: {
    method: "get",
    path: "/v1/stuck",
    summary: "List the held tasks, after any held routines",
    access: "viewer",
    query: Paging,
    response: pageOf(z.union([TaskView, HeldRoutine])),
  },
  orgReport: {
    method: "get",
    path: "/v1/report",
    summary: "See the whole org: people, money, approvals, holds and routines",
    access: "viewer",
    response: OrgReport,
  },
  listFlaky: {
    method: "get",
    path: "/v1/flaky",
    summary: "List the tests that failed and then passed on the same tree, the commonest first",
    access: "viewer",
    query: z.object({ repo: z.string().max(200).optional() }),
    response: z.object({ items: z.array(FlakyTest) }),
  },
  events: {
    method: "get",
    path: "/v1/events",
    summary: "Read events: a goal's in order and once, or the org's at least once",
    access: "viewer",
    query: Paging.extend({ goal: z.string().max(200).optional() }),
    response: EventPage,
  },
  tick: {
    method: "post",
    path: "/v1/tick",
    summary: "Run one heartbeat",
    access: "operator",
    response: HeartbeatReport,
  },
});
