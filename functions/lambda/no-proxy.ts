// The build puts this in place of undici, which would be a third of a bundle. A function reaches
// the internet directly, and the stack gives it no proxy.

export default {
  EnvHttpProxyAgent: class {
    constructor() {
      throw new Error("A function cannot use a proxy. Remove HTTPS_PROXY and HTTP_PROXY from it.");
    }
  },
};
