import {
  type AttributeValue,
  DeleteItemCommand,
  DynamoDBClient,
  type DynamoDBClientConfig,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
  type QueryCommandInput,
  ScanCommand,
  TransactionCanceledException,
  type TransactWriteItem,
  TransactWriteItemsCommand,
} from "@aws-sdk/client-dynamodb";
import {
  type Candidate,
  INDEX_NAMES,
  type IndexEntries,
  type IndexedItem,
  type IndexQuery,
  type Item,
  type Key,
  type RangeQuery,
  type Store,
  type Write,
} from "../ledger/store.ts";
import { withTimeouts } from "./client-config.ts";
import { indexAttributes } from "./dynamo-table.ts";

type Attributes = Record<string, AttributeValue>;
type Page = { Items?: Attributes[]; LastEvaluatedKey?: Attributes };

/** The SDK retries none of these errors in a transaction, and in time gives up on the others. */
const WORTH_DECIDING_AGAIN = new Set([
  "ConditionalCheckFailed",
  "ConditionalCheckFailedException",
  "TransactionConflict",
  "TransactionConflictException",
  "TransactionInProgressException",
  "ThrottlingError",
  "ThrottlingException",
  "ProvisionedThroughputExceeded",
  "ProvisionedThroughputExceededException",
  "RequestLimitExceeded",
]);

export class DynamoStore implements Store {
  private readonly client: DynamoDBClient;
  private readonly table: string;

  constructor(table: string, config: DynamoDBClientConfig = {}) {
    this.table = table;
    this.client = new DynamoDBClient(withTimeouts(config));
  }

  async get(key: Key): Promise<Item | undefined> {
    const { Item: found } = await this.client.send(
      new GetItemCommand({ TableName: this.table, Key: keyAttributes(key), ConsistentRead: true }),
    );
    return found && toItem(found);
  }

  async query({ pk, prefix, after, limit }: RangeQuery): Promise<Item[]> {
    const found = await this.fillPage(limit, {
      ConsistentRead: true,
      KeyConditionExpression: "pk = :pk AND begins_with(sk, :prefix)",
      ExpressionAttributeValues: { ":pk": { S: pk }, ":prefix": { S: prefix } },
      ExclusiveStartKey: after === undefined ? undefined : keyAttributes({ pk, sk: after }),
    });
    return found.map(toItem);
  }

  async find({ index, partition, after, descending, limit }: IndexQuery): Promise<Candidate[]> {
    const names = indexAttributes(index);
    const range = after === undefined ? "" : ` AND ${names.sort} ${descending ? "<" : ">"} :after`;
    const found = await this.fillPage(limit, {
      IndexName: index,
      ScanIndexForward: !descending,
      KeyConditionExpression: `${names.partition} = :partition${range}`,
      ExpressionAttributeValues: {
        ":partition": { S: partition },
        ...(after !== undefined && { ":after": { S: after } }),
      },
    });
    return found.map((row) => ({ key: toKey(row), sort: text(row, names.sort) }));
  }

  async scan({ after, limit }: { after?: Key; limit: number }): Promise<IndexedItem[]> {
    const start = { ConsistentRead: true, ExclusiveStartKey: after && keyAttributes(after) };
    const found = await this.fillPage(limit, start, (input) =>
      this.client.send(new ScanCommand(input)),
    );
    return found.map((row) => ({ ...toItem(row), indexes: toIndexes(row) }));
  }

  async commit(writes: Write[]): Promise<"committed" | "conflict"> {
    try {
      await this.send(writes.map((write) => toAction(this.table, write)));
      return "committed";
    } catch (error) {
      if (await this.hasLanded(writes)) return "committed";
      if (isWorthDecidingAgain(error)) return "conflict";
      throw error;
    }
  }

  async close(): Promise<void> {
    this.client.destroy();
  }

  /** A lone write goes outside a transaction, at half the price. */
  private send(actions: TransactWriteItem[]): Promise<unknown> {
    const only = actions.length === 1 ? actions[0] : undefined;
    if (only?.Put) return this.client.send(new PutItemCommand(only.Put));
    if (only?.Delete) return this.client.send(new DeleteItemCommand(only.Delete));
    return this.client.send(new TransactWriteItemsCommand({ TransactItems: actions }));
  }

  /** When a reply is lost the SDK sends again, and our own write then fails our condition. */
  private async hasLanded(writes: Write[]): Promise<boolean> {
    const put = writes.find((write) => write.op === "put");
    return put !== undefined && (await this.get(put.key))?.version === put.item.version;
  }

  /** DynamoDB may answer with a short or empty page that is not the last. */
  private async fillPage(
    limit: number,
    query: Omit<QueryCommandInput, "TableName">,
    read = (input: QueryCommandInput): Promise<Page> => this.client.send(new QueryCommand(input)),
  ): Promise<Attributes[]> {
    const rows: Attributes[] = [];
    let start = query.ExclusiveStartKey;
    do {
      const page = await read({
        ...query,
        TableName: this.table,
        ExclusiveStartKey: start,
        Limit: limit - rows.length,
      });
      rows.push(...(page.Items ?? []));
      start = page.LastEvaluatedKey;
    } while (start !== undefined && rows.length < limit);
    return rows;
  }
}

function isWorthDecidingAgain(error: unknown): boolean {
  if (error instanceof TransactionCanceledException) {
    const codes = (error.CancellationReasons ?? []).map(({ Code }) => Code ?? "None");
    return codes.every((code) => code === "None" || WORTH_DECIDING_AGAIN.has(code));
  }
  return error instanceof Error && WORTH_DECIDING_AGAIN.has(error.name);
}

function toAction(table: string, write: Write): TransactWriteItem {
  const condition =
    write.expected === undefined
      ? { ConditionExpression: "attribute_not_exists(pk)" }
      : {
          ConditionExpression: "#version = :expected",
          ExpressionAttributeNames: { "#version": "version" },
          ExpressionAttributeValues: { ":expected": { S: write.expected } },
        };
  const action = { TableName: table, ...condition };
  if (write.op === "put") return { Put: { ...action, Item: toAttributes(write) } };
  const keyed = { ...action, Key: keyAttributes(write.key) };
  return write.op === "delete" ? { Delete: keyed } : { ConditionCheck: keyed };
}

function toAttributes({ item, indexes }: Extract<Write, { op: "put" }>): Attributes {
  const attributes: Attributes = {
    ...keyAttributes(item),
    version: { S: item.version },
    format: { N: String(item.format) },
    body: { S: item.body },
  };
  for (const index of INDEX_NAMES) {
    const entry = indexes[index];
    if (entry === undefined) continue;
    const names = indexAttributes(index);
    attributes[names.partition] = { S: entry.partition };
    attributes[names.sort] = { S: entry.sort };
  }
  return attributes;
}

function keyAttributes({ pk, sk }: Key): Attributes {
  return { pk: { S: pk }, sk: { S: sk } };
}

function toKey(row: Attributes): Key {
  return { pk: text(row, "pk"), sk: text(row, "sk") };
}

function toItem(row: Attributes): Item {
  return {
    ...toKey(row),
    version: text(row, "version"),
    format: Number(row.format?.N),
    body: text(row, "body"),
  };
}

function toIndexes(row: Attributes): IndexEntries {
  const entries = INDEX_NAMES.flatMap((index) => {
    const { partition, sort } = indexAttributes(index);
    return row[sort] ? [[index, { partition: text(row, partition), sort: text(row, sort) }]] : [];
  });
  return Object.fromEntries(entries);
}

function text(row: Attributes, name: string): string {
  const value = row[name]?.S;
  if (value === undefined) throw new Error(`A row in DynamoDB has no "${name}" attribute.`);
  return value;
}
