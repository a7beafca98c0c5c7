import { Stack } from "aws-cdk-lib";
import type { IKey } from "aws-cdk-lib/aws-kms";
import type { DownbeatFunction } from "./function.ts";
import { allow } from "./policy.ts";

const SERVICES = ["dynamodb", "s3", "secretsmanager", "sqs"];

/** The key works only through these services, so it opens nothing that the role could not read. */
export function grantKey({ role }: DownbeatFunction, { keyArn }: IKey): void {
  const { region } = Stack.of(role);
  allow(role, ["kms:Decrypt", "kms:GenerateDataKey"], [keyArn], {
    StringEquals: { "kms:ViaService": SERVICES.map((name) => `${name}.${region}.amazonaws.com`) },
  });
}
