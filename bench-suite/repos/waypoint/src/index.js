export { createApp } from "./app.js";
export { cache } from "./cache.js";
export { HttpError } from "./errors.js";
export { rateLimit } from "./rate-limit.js";
