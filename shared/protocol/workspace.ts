import * as z from "zod";
import { findRawSecretInServers, McpServers } from "./mcp.ts";
import { closedObject } from "./validation.ts";
import { findRawSecret, Variables } from "./variables.ts";

export const Command = z
  .string()
  .trim()
  .max(8000)
  .regex(
    /^([^\p{Cc}\u00A0]|[\n\t])*$/u,
    "it has a control character or a no-break space; type it again",
  );

export const Service = closedObject({
  command: Command.min(1),
  ready: Command.min(1).optional().describe("Exits 0 once the service can be used"),
  env: Variables.default({}).describe("For the service, its check, and what runs beside it"),
  timeoutSeconds: z.number().positive().max(3600).default(60),
});

/** What a repository's code needs around it. The org sets it for all, and a repository adds. */
export const Workspace = z.object({
  env: Variables.optional().describe("For setup, the tests, hidden checks and agents"),
  setupEnv: Variables.optional().describe("For setup on reviewed code alone"),
  services: z
    .record(z.string().regex(/^\w[\w-]{0,39}$/), Service, {
      error: ({ code }) =>
        code === "invalid_type"
          ? 'give them by name, as { "db": { "command": "…", "ready": "…" } }'
          : undefined,
    })
    .optional(),
  mcpServers: McpServers.optional(),
});
export type Workspace = z.infer<typeof Workspace>;

export function findRawSecretIn(workspace: Workspace): string | undefined {
  const { env, setupEnv, services = {}, mcpServers } = workspace;
  return [
    findRawSecret("env", env),
    findRawSecret("setupEnv", setupEnv),
    // The password of a database that lives for one test run is no secret.
    ...Object.entries(services).map(([name, service]) =>
      findRawSecret(`services.${name}.env`, service.env, { byName: false }),
    ),
    findRawSecretInServers("mcpServers", mcpServers),
  ].find(Boolean);
}
