import {
  explainInvalid,
  isTooDeep,
  parseJson,
  TOO_DEEP,
} from "../../shared/protocol/validation.ts";
import { type Content, readContent } from "./content.ts";
import { type Denial, invalid, unbounded } from "./denial.ts";
import { type Dialect, ModelRequest } from "./dialect.ts";

export interface ParsedRequest {
  request: ModelRequest;
  /**
   * The request as it will be sent on: compact, with no escapes that could hide a key. The text has
   * one character a byte, which is quick to search, and all that is sought is ASCII.
   */
  text: string;
  content: Content;
}

export function parseRequest(dialect: Dialect, raw: string, url: string): ParsedRequest | Denial {
  const json = parseJson(raw);
  if (isTooDeep(json)) return invalid(TOO_DEEP);
  const parsed = ModelRequest.safeParse(dialect.open ? dialect.open(json, url) : json);
  if (!parsed.success) return invalid(`This is no model request: ${explainInvalid(parsed.error)}`);
  const request = parsed.data;
  const text = Buffer.from(JSON.stringify(request)).toString("latin1");
  const feature = dialect.unmeterable(request, text);
  if (feature !== undefined) return unbounded(feature);
  const content = readContent(request);
  return "unbounded" in content ? unbounded(content.unbounded) : { request, text, content };
}
