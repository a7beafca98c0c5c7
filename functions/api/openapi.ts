import {
  OpenAPIRegistry,
  OpenApiGeneratorV31,
  type RouteConfig,
} from "@asteasolutions/zod-to-openapi";
import * as z from "zod";
import { Problem } from "../../shared/protocol/problem.ts";
import type { Route } from "../../shared/protocol/routes/route.ts";
import { ROUTES } from "../../shared/protocol/routes.ts";
import { VERSION } from "../../shared/protocol/version.ts";

export function openApiDocument(): object {
  const registry = new OpenAPIRegistry();
  registry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  for (const [name, route] of Object.entries(ROUTES)) registry.registerPath(describe(name, route));
  return new OpenApiGeneratorV31(registry.definitions).generateDocument({
    openapi: "3.1.0",
    info: { title: "Downbeat", version: VERSION },
  });
}

function describe(operationId: string, route: Route): RouteConfig {
  const { method, path, summary, access, params, query, body, response, creates } = route;
  return {
    operationId,
    method,
    path,
    summary,
    security: access === "anyone" ? [] : [{ token: [access] }],
    request: {
      params,
      query,
      headers: creates && z.object({ "Idempotency-Key": z.string().optional() }),
      body: body && { content: { "application/json": { schema: body } } },
    },
    responses: {
      [creates ? 201 : 200]: {
        description: "It was done",
        content: { "application/json": { schema: response } },
      },
      default: {
        description: "It was refused, or it failed",
        content: { "application/problem+json": { schema: Problem } },
      },
    },
  };
}
