import { HttpError } from "./errors.js";

export function lowerCaseNames(headers) {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]),
  );
}

export function toResponse({ status = 200, headers = {}, body = "" } = {}) {
  return { status, headers: lowerCaseNames(headers), body };
}

export function errorResponse(error) {
  if (!(error instanceof HttpError)) return toResponse({ status: 500, body: "Internal error" });
  return toResponse({ status: error.status, headers: error.headers, body: error.message });
}
