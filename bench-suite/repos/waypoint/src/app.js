import { errorResponse, lowerCaseNames, toResponse } from "./messages.js";
import { Router } from "./router.js";
import { parseUrl } from "./url.js";

export function createApp() {
  const router = new Router();
  const middleware = [];

  async function run(request, index) {
    try {
      if (index < middleware.length) {
        return await middleware[index](request, () => run(request, index + 1));
      }
      const { handler, params } = router.find(request.method, request.path);
      return toResponse(await handler({ ...request, params }));
    } catch (error) {
      return errorResponse(error);
    }
  }

  return {
    use(layer) {
      middleware.push(layer);
    },
    get: (pattern, handler) => router.add("GET", pattern, handler),
    post: (pattern, handler) => router.add("POST", pattern, handler),
    put: (pattern, handler) => router.add("PUT", pattern, handler),
    delete: (pattern, handler) => router.add("DELETE", pattern, handler),
    async handle({ method = "GET", url, headers = {}, body = "" }) {
      try {
        const request = { method, url, ...parseUrl(url), headers: lowerCaseNames(headers), body };
        return await run(request, 0);
      } catch (error) {
        return errorResponse(error);
      }
    },
  };
}
