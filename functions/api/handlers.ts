import type { ROUTES } from "../../shared/protocol/routes.ts";
import { accessHandlers } from "./handlers/access.ts";
import { experimentHandlers } from "./handlers/experiments.ts";
import { governanceHandlers } from "./handlers/governance.ts";
import type { HandlersOf, Host } from "./handlers/host.ts";
import { learningHandlers } from "./handlers/learning.ts";
import { operationHandlers } from "./handlers/operations.ts";
import { orgHandlers } from "./handlers/org.ts";
import { routineHandlers } from "./handlers/routines.ts";
import { runnerHandlers } from "./handlers/runner.ts";
import { setupHandlers } from "./handlers/setup.ts";
import { workHandlers } from "./handlers/work.ts";
import { workforceHandlers } from "./handlers/workforce.ts";

export function createHandlers(host: Host): HandlersOf<typeof ROUTES> {
  return {
    ...workHandlers(host),
    ...orgHandlers(host),
    ...governanceHandlers(host),
    ...workforceHandlers(host),
    ...routineHandlers(host),
    ...learningHandlers(host),
    ...experimentHandlers(host),
    ...setupHandlers(host),
    ...operationHandlers(host),
    ...accessHandlers(host),
    ...runnerHandlers(host),
  };
}
