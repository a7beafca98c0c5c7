import { ROUTES } from "../../shared/protocol/routes.ts";

// API Gateway's HTTP API decodes a path before it calls the function. A name with a slash in it,
// such as a repository's `acme/api`, would then be two segments, and match no route.

const PARAMETER = /\{\w+\}/g;

const TEMPLATES = Object.values(ROUTES).map(({ method, path }) => ({
  method: method.toUpperCase(),
  path,
  narrow: new RegExp(`^${path.replace(PARAMETER, "([^/]+)")}$`),
  wide: new RegExp(`^${path.replace(PARAMETER, "(.+)")}$`),
}));

/** The path as its sender wrote it. */
export function encodePath(method: string, decoded: string): string {
  const own = TEMPLATES.filter((template) => template.method === method);
  const route =
    own.find(({ narrow }) => narrow.test(decoded)) ??
    // Of `/a/{id}` and `/a/{id}/b`, the one that explains more of the path.
    own.filter(({ wide }) => wide.test(decoded)).sort((a, b) => b.path.length - a.path.length)[0];
  if (route === undefined) return encodeURI(decoded).replace(/[?#]/g, encodeURIComponent);
  const [, ...values] = route.narrow.exec(decoded) ?? route.wide.exec(decoded) ?? [];
  return route.path.replace(PARAMETER, () => encodeURIComponent(values.shift() ?? ""));
}
