import type { z } from "zod";
import { accessRoutes } from "./routes/access.ts";
import { experimentRoutes } from "./routes/experiments.ts";
import { governanceRoutes } from "./routes/governance.ts";
import { learningRoutes } from "./routes/learning.ts";
import { operationRoutes } from "./routes/operations.ts";
import { orgRoutes } from "./routes/org.ts";
import { routineRoutes } from "./routes/routines.ts";
import { runnerRoutes } from "./routes/runner.ts";
import { setupRoutes } from "./routes/setup.ts";
import { workRoutes } from "./routes/work.ts";
import { workforceRoutes } from "./routes/workforce.ts";

export const ROUTES = {
  ...workRoutes,
  ...orgRoutes,
  ...governanceRoutes,
  ...workforceRoutes,
  ...routineRoutes,
  ...learningRoutes,
  ...experimentRoutes,
  ...setupRoutes,
  ...operationRoutes,
  ...accessRoutes,
  ...runnerRoutes,
};

export type RouteName = keyof typeof ROUTES;

type Part = "params" | "query" | "body";
type SchemaOf<Name extends RouteName, P> = (typeof ROUTES)[Name][P & keyof (typeof ROUTES)[Name]];
type PartsOf<Name extends RouteName> = Part & keyof (typeof ROUTES)[Name];

/** What a caller sends. */
export type RouteInput<Name extends RouteName> = {
  [P in PartsOf<Name>]: z.input<SchemaOf<Name, P>>;
};
/** A route's input, as a handler gets it. */
export type RouteRequest<Name extends RouteName> = {
  [P in PartsOf<Name>]: z.output<SchemaOf<Name, P>>;
};
export type RouteResponse<Name extends RouteName> = z.output<(typeof ROUTES)[Name]["response"]>;
