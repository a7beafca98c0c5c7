import { randomUUID } from "node:crypto";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { DescribeSecretCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { CreateQueueCommand, ReceiveMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ManagedSecrets } from "../../shared/aws/managed-secrets.ts";
import { s3Blobs } from "../../shared/aws/s3-blobs.ts";
import { sqsQueue } from "../../shared/aws/sqs-queue.ts";
import { blobsContract, queueContract, secretsContract } from "../contracts/ports.ts";
import { startMoto } from "../support/moto.ts";

let moto;
beforeAll(async () => {
  moto = await startMoto();
});
afterAll(() => moto?.stop());

describe("the queue on SQS", () =>
  queueContract(async () => {
    const sqs = new SQSClient({ ...moto.aws, useQueueUrlAsEndpoint: false });
    const { QueueUrl } = await sqs.send(new CreateQueueCommand({ QueueName: randomUUID() }));
    const messages = [];
    const received = async () => {
      const { Messages = [] } = await sqs.send(new ReceiveMessageCommand({ QueueUrl }));
      messages.push(...Messages.map(({ Body }) => JSON.parse(Body)));
      return messages;
    };
    return { queue: sqsQueue(QueueUrl, moto.aws), received };
  }));

describe("blobs on S3", () =>
  blobsContract(async () => {
    const Bucket = randomUUID();
    await new S3Client(moto.aws).send(new CreateBucketCommand({ Bucket }));
    return s3Blobs(Bucket, moto.aws);
  }));

describe("secrets on Secrets Manager", () =>
  secretsContract(() => new ManagedSecrets(`${randomUUID()}/`, moto.aws)));

it("stores a secret under the stack's key", async () => {
  const [prefix, key] = [`${randomUUID()}/`, "arn:aws:kms:us-east-1:123456789012:key/team"];
  await new ManagedSecrets(prefix, moto.aws, key).put("TOKEN", "value");
  const command = new DescribeSecretCommand({ SecretId: `${prefix}TOKEN` });
  expect((await new SecretsManagerClient(moto.aws).send(command)).KmsKeyId).toBe(key);
});
