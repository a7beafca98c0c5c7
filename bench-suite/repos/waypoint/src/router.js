import { HttpError } from "./errors.js";
import { decode, segmentsOf } from "./url.js";

function match(pattern, segments) {
  const params = {};
  for (const [index, part] of pattern.entries()) {
    if (part.startsWith("*")) {
      params[part.slice(1)] = decode(segments.slice(index).join("/"));
      return params;
    }
    if (index >= segments.length) return undefined;
    if (part.startsWith(":")) params[part.slice(1)] = decode(segments[index]);
    else if (part !== segments[index]) return undefined;
  }
  return pattern.length === segments.length ? params : undefined;
}

export class Router {
  #routes = [];

  add(method, pattern, handler) {
    this.#routes.push({ method, pattern: segmentsOf(pattern), handler });
  }

  find(method, path) {
    const segments = segmentsOf(path);
    const allowed = new Set();
    for (const route of this.#routes) {
      const params = match(route.pattern, segments);
      if (!params) continue;
      if (route.method === method) return { handler: route.handler, params };
      allowed.add(route.method);
    }
    if (allowed.size === 0) throw new HttpError(404, "Not found");
    throw new HttpError(405, "Method not allowed", { allow: [...allowed].join(", ") });
  }
}
