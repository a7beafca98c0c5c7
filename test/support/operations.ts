import { createApi } from "../../functions/api/app.ts";

/** The OpenAPI document, as it is served. */
export const DOCUMENT = await (await createApi({}).request("/v1/openapi.json")).json();

export const OPERATIONS = Object.entries(DOCUMENT.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, { operationId, security, ...operation }]) => ({
    name: operationId,
    method: method.toUpperCase(),
    path,
    access: security[0]?.token[0] ?? "anyone",
    parameters: operation.parameters ?? [],
    body: operation.requestBody?.content["application/json"].schema,
    answer: (operation.responses[200] ?? operation.responses[201]).content["application/json"]
      .schema,
  })),
);
