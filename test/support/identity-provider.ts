import { generateKeyPairSync } from "node:crypto";
import { text } from "node:stream/consumers";
import { decodeJwt, SignJWT } from "jose";
import Provider from "oidc-provider";
import { onTestFinished, vi } from "vitest";
import { listen } from "./http.ts";
import { until } from "./project.ts";

export const CLIENT_SECRET = "dummy-client-secret-7731";

const LOGIN_PAGE = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><label>Account <input name="account"></label><button>Continue</button></form>`;

export function newKey(kid) {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  return { kid, privateKey };
}

/**
 * The real `oidc-provider` on loopback, for the org at `orgUrl`. Its login page takes the name of
 * any of its `accounts`. As it does by default, it gives their claims only from its userinfo.
 */
export async function startProvider(orgUrl, { client = {}, ...options } = {}) {
  let provider;
  const server = await listen(async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return provider.callback()(request, response);
    if (request.method === "GET")
      return response.writeHead(200, { "content-type": "text/html" }).end(LOGIN_PAGE);
    const accountId = new URLSearchParams(await text(request)).get("account");
    if (!(accountId in idp.accounts))
      return await provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId, clientId: "downbeat" });
    grant.addOIDCScope("openid email groups");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  });
  onTestFinished(server.close);

  const verified = (email, groups) => ({ email, email_verified: true, groups });
  const idp = {
    ...server,
    accounts: {
      pat: verified("Pat@example.com", ["engineers", "chess"]),
      ann: verified("ann@example.com", []),
      eve: verified("eve@example.com", ["sales"]),
    },
    settings: {
      issuer: server.url,
      clientId: "downbeat",
      clientSecret: "ref:secret/OIDC",
      extraScopes: ["groups"],
      groups: { operator: ["engineers"] },
      emails: { admin: ["ann@example.com"] },
    },
    /** Set it to have ID tokens issued with other `claims`, or signed by another `key`. */
    fault: undefined,
    /** Starts again with this as its only key. */
    useKey(key) {
      const jwk = { ...key.privateKey.export({ format: "jwk" }), kid: key.kid };
      // It warns that it keeps its state in memory.
      const warnings = vi.spyOn(console, "warn").mockReturnValue();
      provider = new Provider(server.url, {
        clients: [
          {
            client_id: "downbeat",
            client_secret: CLIENT_SECRET,
            redirect_uris: [`${orgUrl}/sign-in`],
            id_token_signed_response_alg: "ES256",
            ...client,
          },
        ],
        jwks: { keys: [jwk] },
        cookies: { keys: ["dummy"] },
        claims: { email: ["email", "email_verified", "xms_edov"], groups: ["groups"] },
        features: { devInteractions: { enabled: false } },
        pkce: { required: () => true },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        findAccount: (_, sub) => ({
          accountId: sub,
          claims: () => ({ sub, ...idp.accounts[sub] }),
        }),
        ...options,
      });
      warnings.mockRestore();
      provider.use(async (context, next) => {
        await next();
        if (idp.fault === undefined || context.body?.id_token === undefined) return;
        const { claims, key: signer = key } = idp.fault;
        context.body.id_token = await new SignJWT({
          ...decodeJwt(context.body.id_token),
          ...claims,
        })
          .setProtectedHeader({ alg: "ES256", kid: signer.kid })
          .sign(signer.privateKey);
      });
    },
    /** Does as a browser would at the provider. Gives the query that it is sent back with. */
    async visit(address, account) {
      const cookies = [];
      let url = new URL(address);
      while (url.origin === server.url) {
        const login = { method: "POST", body: new URLSearchParams({ account }) };
        const reply = await fetch(url, {
          ...(url.pathname.startsWith("/interaction/") && login),
          headers: { cookie: cookies.join("; ") },
          redirect: "manual",
        });
        if (!reply.headers.has("location")) throw new Error(await reply.text());
        cookies.push(...reply.headers.getSetCookie().map((one) => one.split(";")[0]));
        url = new URL(reply.headers.get("location"), url);
      }
      return url.search.slice(1);
    },
  };
  idp.useKey(newKey("first"));
  return idp;
}

/** Starts `downbeat login --sso`, and pastes the code that `browse` gets at its address. */
export async function loginBySso(project, url, browse) {
  const login = project.start(["login", url, "--sso"], { input: null });
  const [, address] = await until(() => {
    if (login.child.exitCode !== null) throw new Error(login.stderr);
    return /^(http:\S+)\n/m.exec(login.stderr);
  });
  login.child.stdin.end(`${await browse(address)}\n`);
  return await login.ended;
}
