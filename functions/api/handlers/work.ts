import { raiseBudget } from "../../../shared/kernel/budgets/raise.ts";
import { readPicture } from "../../../shared/kernel/core/pictures.ts";
import { isRefusal } from "../../../shared/kernel/core/refusal.ts";
import { listGoals } from "../../../shared/kernel/inspect/goals.ts";
import { listBeats, readDiff, readTask } from "../../../shared/kernel/inspect/tasks.ts";
import { assignTask } from "../../../shared/kernel/intake/assign.ts";
import { cancelTask } from "../../../shared/kernel/intake/cancel.ts";
import { retryTask } from "../../../shared/kernel/intake/retry.ts";
import { submitGoal } from "../../../shared/kernel/intake/submit.ts";
import { readLog } from "../../../shared/kernel/leases/logs.ts";
import type { workRoutes } from "../../../shared/protocol/routes/work.ts";
import { type HandlersOf, type Host, thenRead } from "./host.ts";

export function workHandlers({ ports }: Host): HandlersOf<typeof workRoutes> {
  return {
    submit: async ({ body, person, idempotencyKey }) => {
      const id = await submitGoal(ports, body, { person: person.name, idempotencyKey });
      return isRefusal(id) ? id : await readTask(ports, id);
    },
    listGoals: ({ query }) => listGoals(ports, query),
    getTask: ({ params }) => readTask(ports, params.id),
    cancel: ({ params: { id }, person }) => thenRead(ports, id, cancelTask(ports, id, person.name)),
    retry: ({ params: { id }, body, person }) =>
      thenRead(ports, id, retryTask(ports, id, body, person.name)),
    raiseBudget: ({ params: { id }, body, person }) =>
      thenRead(ports, id, raiseBudget(ports, id, body, person.name)),
    assign: ({ params: { id }, body, person }) =>
      thenRead(ports, id, assignTask(ports, id, body.assignee, person.name)),
    getDiff: ({ params }) => readDiff(ports, params.id),
    getPicture: ({ params }) => readPicture(ports.blobs, params.goal, params.picture),
    listBeats: ({ params, query }) => listBeats(ports, params.id, query),
    getLog: ({ params, query }) => readLog(ports, params.id, query.cursor),
  };
}
