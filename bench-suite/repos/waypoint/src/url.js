import { HttpError } from "./errors.js";

export function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new HttpError(400, "Malformed URL");
  }
}

export function segmentsOf(path) {
  return path.split("/").filter(Boolean);
}

function parseQuery(text) {
  const values = new Map();
  for (const pair of text.replaceAll("+", " ").split("&").filter(Boolean)) {
    const [name, value = ""] = pair.split("=");
    values.set(name, values.has(name) ? [values.get(name), value].flat() : value);
  }
  return Object.fromEntries(values);
}

export function parseUrl(url) {
  const [path, query = ""] = decode(url).split("?");
  return { path, query: parseQuery(query) };
}
