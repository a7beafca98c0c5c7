import { z } from "zod";
import { ApprovalView, Ruling } from "../approvals.ts";
import { Id, Paging, pageOf, type Route } from "./route.ts";

export const governanceRoutes = {
  listApprovals: {
    method: "get",
    path: "/v1/approvals",
    summary: "List the pending approvals, oldest first, or all of them, newest first",
    access: "viewer",
    query: Paging.extend({ status: z.enum(["pending", "all"]).default("pending") }),
    response: pageOf(ApprovalView),
  },
  decide: {
    method: "post",
    path: "/v1/approvals/{id}/decision",
    summary: "Approve, deny or ask for revision. A task's id stands for its pending approval",
    access: "operator",
    params: Id,
    body: Ruling,
    response: ApprovalView,
  },
} as const satisfies Record<string, Route>;
