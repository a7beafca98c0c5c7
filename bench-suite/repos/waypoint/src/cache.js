function mayKeep({ status, headers }) {
  if (status !== 200 || headers.vary === "*" || headers["set-cookie"]) return false;
  return !/\b(no-store|private)\b/i.test(headers["cache-control"] ?? "");
}

function suits(variant, request) {
  const { vary } = variant.response.headers;
  return !vary || variant.headers[vary] === request.headers[vary];
}

export function cache({ ttlMs, max = 100 }) {
  // A Map keeps the order of insertion, so its first key is the least recently used.
  const urls = new Map();

  function fresh(url) {
    return (urls.get(url) ?? []).filter((variant) => Date.now() < variant.expires);
  }

  function keep(url, variants) {
    urls.delete(url);
    urls.set(url, variants);
    if (urls.size > max) urls.delete(urls.keys().next().value);
  }

  return async (request, next) => {
    if (request.method !== "GET") return next();
    const variants = fresh(request.url);
    const found = variants.find((variant) => suits(variant, request));
    if (found) {
      keep(request.url, variants);
      found.response.headers["x-cache"] = "hit";
      return found.response;
    }
    const response = await next();
    if (mayKeep(response)) {
      const variant = { response, headers: request.headers, expires: Date.now() + ttlMs };
      keep(request.url, [variant, ...fresh(request.url)]);
    }
    response.headers["x-cache"] = "miss";
    return response;
  };
}
