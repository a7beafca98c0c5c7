import { handle } from "hono/aws-lambda";
import { ManagedSecrets } from "../../shared/aws/managed-secrets.ts";
import { readVariables } from "../lambda/environment.ts";
import { lazyApp, logRequestError } from "../lambda/http.ts";
import { lambdaPorts } from "../lambda/ports.ts";
import { queuePort } from "../lambda/queue.ts";
import { createWebhook } from "./app.ts";

export const handler = handle(
  lazyApp(async () => {
    const env = readVariables("DOWNBEAT_TABLE", "DOWNBEAT_SECRET_PREFIX");
    const secrets = new ManagedSecrets(env.DOWNBEAT_SECRET_PREFIX);
    const ports = lambdaPorts(env.DOWNBEAT_TABLE, { secrets, queue: queuePort() });
    return createWebhook({ ports, onError: logRequestError });
  }),
);
