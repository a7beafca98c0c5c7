import { HttpError } from "./errors.js";

const byApiKey = (request) => request.headers["x-api-key"] ?? "anonymous";

export function rateLimit({ limit, windowMs, key = byApiKey }) {
  const windows = new Map();

  return async (request, next) => {
    const time = Date.now();
    for (const [name, window] of windows) {
      if (window.ends <= time) windows.delete(name);
    }
    const name = key(request);
    const window = windows.get(name) ?? { used: 0, ends: time + windowMs };
    windows.set(name, window);
    if (window.used >= limit) {
      const seconds = Math.ceil((window.ends - time) / 1000);
      throw new HttpError(429, "Too many requests", { "retry-after": String(seconds) });
    }
    window.used += 1;
    const remaining = limit - window.used;
    const response = await next();
    response.headers["x-ratelimit-remaining"] = String(remaining);
    return response;
  };
}
