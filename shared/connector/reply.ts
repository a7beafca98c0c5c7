import type * as z from "zod";
import { ServiceError } from "../kernel/core/connector.ts";
import { clip } from "../protocol/text.ts";
import { explainInvalid } from "../protocol/validation.ts";

/** A reply that makes no sense is tried again, since a proxy or a page of apology may have sent it. */
export function checkReply<Reply>(
  service: string,
  schema: z.ZodType<Reply>,
  reply: unknown,
  hint?: string,
): Reply {
  const { success, data, error } = schema.safeParse(reply);
  if (success) return data;
  const why = clip(explainInvalid(error), 300);
  const problem = `The reply is not what ${service}'s API gives: ${why}`;
  throw new ServiceError(hint === undefined ? problem : `${problem}. ${hint}`);
}
