// GitHub Enterprise on loopback: the API under /api/v3, and real git under /<owner>/<repo>.git.
//
//   const github = await startGitHub({ clock });    // set `github.apiUrl` to github.apiUrl
//   const app = github.addApp({ to });              // { id, pem, webhookSecret, webhook }
//   const repo = github.addRepository("acme/shop", { files });   // or { from: "/a/clone" }
//   await repo.install();
//   const issue = await repo.openIssue({ title: "Add a cart" });
//   await issue.label("downbeat");
//   await repo.pulls[0].review({ body: "Rename it" });
//
// `to` is the webhook's URL, or a fetch function. Instead of `addApp`, post a manifest to
// /settings/apps/new as a browser would, and follow the redirect: `github.app` is then the new App.
// Without an App, use `github.addToken()` and `repo.addWebhook({ to, secret })`.
//
// What people do is in repository.ts and threads.ts. Each action takes `by`: alice (the default)
// is an admin, bob may write, tara may triage, and anyone else may read. It resolves once its
// webhooks are answered. Those that our own calls and pushes cause are sent in the background:
// await `github.post.settled()`. To hold, drop, repeat or reorder them, see post.ts. For failures,
// see `fault` below. `github.requests` lists the API's calls, and `github.errors` our own bugs.

import { generateKeyPairSync, randomBytes } from "node:crypto";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { runGitBackend } from "../git-server.ts";
import { listen } from "../http.ts";
import { tempDir } from "../temp.ts";
import { answerApi, answerGraphql } from "./api.ts";
import { GIT_ENV } from "./bare.ts";
import { Credentials, may } from "./credentials.ts";
import { Post, Webhook } from "./post.ts";
import { inGitHubsWords, pushRules } from "./pushes.ts";
import { Refusal } from "./refusal.ts";
import { Repository } from "./repository.ts";

const PERMISSIONS = {
  ...{ metadata: "read", statuses: "read", actions: "read" },
  ...{ contents: "write", issues: "write", pull_requests: "write", checks: "write" },
};
const UPLOADS = "/user-attachments/assets/";
const LIMIT_SECONDS = 120;
/** Making one is slow, so every App has the same. */
let keys;

export async function startGitHub({ clock = Date, pageSize = 2 } = {}) {
  const github = new StandIn(clock, pageSize);
  const server = await listen((request, response) =>
    github.serve(request, response).catch((error) => {
      github.errors.push(error);
      response.writeHead(500).end();
    }),
  );
  onTestFinished(server.close);
  return Object.assign(github, { url: server.url, apiUrl: `${server.url}/api/v3` });
}

class StandIn {
  root = tempDir();
  repositories = [];
  installations = [];
  manifests = new Map();
  downloads = new Map();
  requests = [];
  /** Who has changed which text, and the type of the error with which that is not told. */
  edits = [];
  editsError;
  errors = [];
  post = new Post();
  credentials = new Credentials(this);
  lastId = 1000;
  /**
   * Asked about each API call, `{ method, path }`. It may answer with a status such as 502, with
   * "lost" or "cut" (the call has its effect, and the connection breaks before the reply or within
   * it), or with a rate limit that then lasts two minutes: "primary", "secondary" or 429.
   */
  fault = () => undefined;
  /** While it is set, git answers with this status. */
  gitFault;
  /** A server of one's own signs nothing until it is given a key. */
  signs = true;

  constructor(clock, pageSize) {
    this.clock = clock;
    this.pageSize = pageSize;
  }

  nextId() {
    return ++this.lastId;
  }

  /** To the second, as GitHub gives it. */
  time(ms = this.clock.now()) {
    return new Date(ms).toISOString().replace(/\.\d+Z$/, "Z");
  }

  addApp({ to, owner = "acme", slug = "downbeat", permissions = PERMISSIONS, events } = {}) {
    keys ??= generateKeyPairSync("rsa", { modulusLength: 2048 });
    const webhookSecret = randomBytes(20).toString("hex");
    this.app = {
      ...{ id: this.nextId(), slug, owner, permissions: { ...permissions }, webhookSecret },
      pem: keys.privateKey.export({ type: "pkcs1", format: "pem" }),
      publicKey: keys.publicKey,
      webhook: new Webhook(this, { to, secret: webhookSecret, events, target: "integration" }),
    };
    return this.app;
  }

  /** A person's token, good for every repository. */
  addToken({ login = "robot", permissions } = {}) {
    const all = { ...PERMISSIONS, checks: "read", statuses: "write", repository_hooks: "write" };
    return this.credentials.issuePlain(login, { ...all, ...permissions });
  }

  addRepository(fullName, options) {
    const repository = new Repository(this, fullName, options);
    this.repositories.push(repository);
    return repository;
  }

  /** Gives the address that an issue's Markdown would have. */
  upload(content) {
    const path = UPLOADS + this.nextId();
    this.downloads.set(path, content);
    return this.url + path;
  }

  /** By its name, or else by one that it had. */
  find(fullName) {
    const name = fullName.toLowerCase();
    return (
      this.repositories.find((one) => one.fullName.toLowerCase() === name) ??
      this.repositories.find((one) => one.formerNames.includes(name))
    );
  }

  /** Installs the App on repositories of one account, with one event. */
  install(repositories, by = "alice") {
    const { owner } = repositories[0];
    const known = this.installations.find(({ account }) => account.login === owner);
    const installation = known ?? { id: this.nextId(), account: { login: owner } };
    if (!known) this.installations.push(installation);
    for (const repository of repositories) repository.installation = installation;
    const named = repositories.map(({ id, fullName }) => ({ id, full_name: fullName }));
    const [event, payload] = known
      ? ["installation_repositories", { action: "added", repositories_added: named }]
      : ["installation", { action: "created", repositories: named }];
    return this.app.webhook.send(event, { ...payload, installation, sender: { login: by } });
  }

  async serve(request, response) {
    // A kept connection can time out just as it is used again, which would be a fault of its own.
    response.setHeader("connection", "close");
    const url = new URL(request.url, this.url);
    const git = /^\/([^/]+\/[^/]+?)(?:\.git)?(\/info\/refs|\/git-\w+-pack)$/.exec(url.pathname);
    if (git) return await this.serveGit(request, response, this.find(git[1]), git[2]);
    const body = await text(request);
    if (/^\/api\/(v3\/(?!graphql)|graphql$)/.test(url.pathname))
      return this.serveApi(request, response, url, body);
    const form = /^(?:\/organizations\/([^/]+))?\/settings\/apps\/new$/.exec(url.pathname);
    if (form && request.method === "POST") {
      const manifest = JSON.parse(new URLSearchParams(body).get("manifest"));
      const code = randomBytes(20).toString("hex");
      this.manifests.set(code, { manifest, owner: form[1] ?? "alice" });
      const location = `${manifest.redirect_url}?code=${code}&state=${url.searchParams.get("state")}`;
      return response.writeHead(302, { location }).end();
    }
    const page = url.pathname.endsWith("/installations/new") ? "Install" : undefined;
    const isUnsigned = url.pathname.startsWith(UPLOADS) && !url.searchParams.has("jwt");
    const content = isUnsigned ? undefined : (this.downloads.get(url.pathname) ?? page);
    response.writeHead(content === undefined ? 404 : 200, { "content-type": "text/plain" });
    response.end(content);
  }

  serveApi({ method, headers }, response, url, text) {
    const path = url.pathname.replace(/^\/api(\/v3)?/, "");
    const call = { method, path, at: this.clock.now(), body: text ? JSON.parse(text) : {} };
    this.requests.push(call);
    const fault = this.fault(call);
    let reply;
    try {
      this.injure(fault);
      reply = (path === "/graphql" ? answerGraphql : answerApi)(this, {
        ...call,
        url,
        authorization: headers.authorization,
        accept: headers.accept,
      });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      reply = error;
    }
    call.status = reply.status;
    if (fault === "lost") return response.destroy();
    // The ids of deliveries are too large for a double.
    const json = JSON.stringify(reply.json ?? {}, (_, value) =>
      typeof value === "bigint" ? `bigint:${value}` : value,
    ).replace(/"bigint:(\d+)"/g, "$1");
    response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
    if (fault === "cut") response.write(json.slice(0, -1), () => response.destroy());
    else response.end(json);
  }

  injure(fault) {
    const now = this.clock.now();
    if (["primary", "secondary", 429].includes(fault))
      this.limit = { kind: fault, until: now + LIMIT_SECONDS * 1000 };
    else if (typeof fault === "number") throw new Refusal(fault, "It was made to fail.");
    if (this.limit === undefined || this.limit.until <= now) return;
    const { kind, until } = this.limit;
    if (kind === "primary") {
      const headers = { "x-ratelimit-remaining": 0, "x-ratelimit-reset": Math.ceil(until / 1000) };
      throw new Refusal(403, "API rate limit exceeded for installation ID 1.", { headers });
    }
    const headers = { "retry-after": Math.ceil((until - now) / 1000) };
    const message = "You have exceeded a secondary rate limit. Please wait a few minutes.";
    throw new Refusal(kind === 429 ? 429 : 403, message, { headers });
  }

  async serveGit(request, response, repository, path) {
    if (this.gitFault) return response.writeHead(this.gitFault).end();
    const basic = atob(/^Basic (.*)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "");
    const holder = this.credentials.holderOf(basic.slice(basic.indexOf(":") + 1));
    if (holder === undefined)
      return response.writeHead(401, { "www-authenticate": 'Basic realm="GitHub"' }).end();
    if (repository === undefined || !holder.sees(repository)) return response.writeHead(404).end();
    const isPush = request.url.includes("git-receive-pack");
    if (!may(holder, "contents", isPush ? "write" : "read"))
      return response.writeHead(403).end("Write access to repository not granted.");
    const place = { GIT_PROJECT_ROOT: this.root, PATH_INFO: `/${repository.id}.git${path}` };
    const isSent = isPush && request.method === "POST";
    if (isSent) repository.beforePush();
    const rules = isSent && pushRules(repository, holder);
    const env = { ...GIT_ENV, ...place, ...rules };
    const { status, headers, body } = await runGitBackend(request, env);
    if (isSent) void repository.notice(holder.login);
    response.writeHead(status, headers).end(isSent ? inGitHubsWords(repository, body) : body);
  }
}
