import type { SQSBatchResponse, SQSEvent, SQSRecord } from "aws-lambda";
import { ErrorLog } from "../../shared/kernel/core/error-log.ts";
import { Message } from "../../shared/kernel/core/ports.ts";
import type { Kernel } from "../../shared/kernel/goal/lifecycle.ts";
import { handleMessage } from "../../shared/kernel/kernel.ts";
import { ORG } from "../../shared/protocol/names.ts";
import { clip } from "../../shared/protocol/text.ts";
import { parseJson } from "../../shared/protocol/validation.ts";
import { controlPlane } from "../lambda/control-plane.ts";
import { count, logger, logTrace } from "../lambda/telemetry.ts";

export async function handler({ Records }: SQSEvent): Promise<SQSBatchResponse> {
  const { ports } = await controlPlane();
  const batchItemFailures: SQSBatchResponse["batchItemFailures"] = [];
  for (const record of Records) {
    if (!(await handleRecord(ports, record)))
      batchItemFailures.push({ itemIdentifier: record.messageId });
  }
  count("MessagesFailed", batchItemFailures.length);
  return { batchItemFailures };
}

/** Whether the message is finished with. An unreadable one is dropped, since it is only a hint. */
async function handleRecord(ports: Kernel, { messageId, body }: SQSRecord): Promise<boolean> {
  const message = Message.safeParse(parseJson(body)).data;
  if (message === undefined) {
    logger.warn("Dropped a malformed queue message.", { messageId, body: clip(body, 200) });
    return true;
  }
  const subject = workOf(message);
  if (subject !== undefined)
    logTrace(`Queue message: ${"id" in message ? message.id : message.kind}`, subject);
  const errorLog = new ErrorLog();
  await errorLog.contain(message.kind, () =>
    handleMessage(ports, message, { kind: "org" }, errorLog),
  );
  for (const { subject, message: cause } of errorLog.errors) {
    logger.error("A queue message failed, and will come again.", { messageId, subject, cause });
  }
  return errorLog.errors.length === 0;
}

/** The goal or the beat that a message is about, if it is about one. */
function workOf(message: Message): string | undefined {
  if (message.kind === "runner-exited") return message.beat;
  if (message.kind === "dispatch") return message.goal === ORG ? undefined : message.goal;
  return /^(?:launch|stop|settle|wake|continue|tell-\w+)\/(.+)$/.exec(message.id)?.[1];
}
