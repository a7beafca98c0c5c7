import { randomUUID } from "node:crypto";
import { CreateTableCommand, DeleteTableCommand, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { onTestFinished } from "vitest";
import { DynamoStore } from "../../shared/aws/dynamo-store.ts";
import { tableDefinition } from "../../shared/aws/dynamo-table.ts";

/** A store on a table of its own, which lasts for one test. */
export async function openDynamoStore(moto) {
  const TableName = randomUUID();
  const admin = new DynamoDBClient(moto.aws);
  await admin.send(new CreateTableCommand(tableDefinition(TableName)));
  onTestFinished(() => admin.send(new DeleteTableCommand({ TableName })));
  // One request at a time, so one that waits its turn can outlast the usual limit.
  return new DynamoStore(TableName, { ...moto.aws, requestHandler: { requestTimeout: 60_000 } });
}
