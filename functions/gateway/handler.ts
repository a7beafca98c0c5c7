import { defaultProvider } from "@aws-sdk/credential-provider-node";
import { streamHandle } from "hono/aws-lambda";
import { ManagedSecrets } from "../../shared/aws/managed-secrets.ts";
import { readVariables } from "../lambda/environment.ts";
import { lazyApp, logRequestError } from "../lambda/http.ts";
import { lambdaPorts } from "../lambda/ports.ts";
import { logTrace } from "../lambda/telemetry.ts";
import { createGateway } from "./app.ts";

export const handler = streamHandle(
  lazyApp(async () => {
    const env = readVariables("AWS_REGION", "DOWNBEAT_TABLE", "DOWNBEAT_SECRET_PREFIX");
    return createGateway({
      ports: lambdaPorts(env.DOWNBEAT_TABLE, {
        secrets: new ManagedSecrets(env.DOWNBEAT_SECRET_PREFIX),
      }),
      aws: { region: env.AWS_REGION, credentials: defaultProvider() },
      onError: logRequestError,
      onWork: logTrace,
    });
  }),
);
