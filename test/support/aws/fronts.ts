import { randomUUID } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { listen } from "../http.ts";
import { ACCOUNT } from "./template.ts";

/** Payload format 2.0, which the HTTP API uses. */
async function toEvent(request) {
  const body = await buffer(request);
  const [path, rawQueryString = ""] = request.url.split("?");
  const { host } = request.headers;
  const isText = /^(application\/json|text\/)/.test(request.headers["content-type"] ?? "");
  return {
    version: "2.0",
    routeKey: "$default",
    rawPath: path,
    rawQueryString,
    headers: { ...request.headers, "x-forwarded-proto": "https", "x-forwarded-port": "443" },
    ...(rawQueryString && {
      queryStringParameters: Object.fromEntries(new URLSearchParams(rawQueryString)),
    }),
    requestContext: {
      accountId: ACCOUNT,
      apiId: "rehearsal",
      domainName: host,
      http: { method: request.method, path, protocol: "HTTP/1.1", sourceIp: "127.0.0.1" },
      requestId: randomUUID(),
      routeKey: "$default",
      stage: "$default",
      timeEpoch: Date.now(),
    },
    ...(body.length > 0 && { body: body.toString(isText ? "utf8" : "base64") }),
    isBase64Encoded: body.length > 0 && !isText,
  };
}

export function httpApi(target) {
  return listen(async (request, response) => {
    const sent = await toEvent(request);
    // Unlike a REST API, the HTTP API decodes the path.
    const event = { ...sent, rawPath: decodeURIComponent(sent.rawPath) };
    const { result } = await target(`${request.method} ${event.rawPath}`).invoke(event);
    if (result === undefined) response.writeHead(500).end('{"message":"Internal Server Error"}');
    else
      response
        .writeHead(result.statusCode, result.headers)
        .end(Buffer.from(result.body, result.isBase64Encoded ? "base64" : "utf8"));
  });
}

export function sqsEvent(messages, queueArn) {
  const Records = messages.map(({ MessageId, ReceiptHandle, Body, MD5OfBody }) => ({
    messageId: MessageId,
    receiptHandle: ReceiptHandle,
    body: Body,
    md5OfBody: MD5OfBody,
    attributes: { ApproximateReceiveCount: "1", SentTimestamp: `${Date.now()}` },
    messageAttributes: {},
    eventSource: "aws:sqs",
    eventSourceARN: queueArn,
    awsRegion: queueArn.split(":")[3],
  }));
  return { Records };
}
