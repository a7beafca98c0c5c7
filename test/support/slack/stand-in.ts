// A Slack workspace on loopback, with one app: the Web API under /api, and files under /files-pri.
//
//   const slack = await startSlack({ clock, to });   // set `slack.apiUrl` to slack.apiUrl
//   const thread = await slack.channel("dev").say(`${MENTION} add a cart`);
//   await thread.reply("In green", { by: BOB });
//   await thread.press("Approve");
//
// `to` is the webhook's URL, or a fetch function. What people do is in conversations.ts, and each
// action resolves once its events are answered. Those of the app's own messages are sent in the
// background: await `slack.post.settled()`. To hold, repeat or reorder them, see ../github/post.ts.

import { createHmac, randomBytes } from "node:crypto";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { Post } from "../github/post.ts";
import { listen, sendJson } from "../http.ts";
import { METHODS, NotOk } from "./api.ts";
import { Channel } from "./conversations.ts";
import { APP, BOT, TEAM, USERS } from "./people.ts";
import { Rotation } from "./rotation.ts";

const SCOPES = [
  ...["app_mentions:read", "chat:write", "files:read", "users:read", "users:read.email"],
  ...["channels", "groups", "im", "mpim"].flatMap((kind) => [`${kind}:history`, `${kind}:read`]),
];
const RETRY_AFTER_SECONDS = 120;

export async function startSlack({ clock = Date, pageSize = 2, to } = {}) {
  const slack = new StandIn(clock, pageSize, to);
  const server = await listen((request, response) =>
    slack.serve(request, response).catch((error) => {
      slack.errors.push(error);
      response.writeHead(500).end();
    }),
  );
  onTestFinished(server.close);
  return Object.assign(slack, { url: server.url, apiUrl: `${server.url}/api` });
}

class StandIn {
  signingSecret = randomBytes(16).toString("hex");
  token = ["xoxb", 1111, 2222, randomBytes(12).toString("hex")].join("-");
  scopes = SCOPES;
  users = structuredClone(USERS);
  channels = [];
  files = new Map();
  post = new Post();
  /** The Web API's calls, as `{ method, args }`. */
  requests = [];
  /** The stand-in's own bugs. */
  errors = [];
  /**
   * Asked about each call. It may answer with a status such as 503, with 429 (a rate limit that
   * lasts two minutes), with "lost" (the call has its effect, and no reply), or with an error's name.
   */
  fault = () => undefined;
  count = 0;

  constructor(clock, pageSize, to) {
    Object.assign(this, { clock, pageSize, to });
  }

  /** A channel that the app is in. `kind` is "channels", "groups" (private), "im" or "mpim". */
  channel(name, options) {
    const known = this.channels.find((one) => one.name === name);
    return known ?? this.channels[this.channels.push(new Channel(this, name, options)) - 1];
  }

  /** Turns token rotation on. */
  rotate() {
    this.rotation = new Rotation(this);
    return this.rotation;
  }

  refusalOf(token) {
    if (!token) return "not_authed";
    if (this.rotation) return this.rotation.refusalOf(token);
    return token === this.token ? undefined : "invalid_auth";
  }

  nextId(prefix) {
    return `${prefix}0${String(++this.count).padStart(9, "0")}`;
  }

  seconds() {
    return Math.floor(this.clock.now() / 1000);
  }

  nextTs() {
    return `${this.seconds()}.${String(++this.count).padStart(6, "0")}`;
  }

  async serve(request, response) {
    const url = new URL(request.url, this.url);
    const token = /^Bearer (.+)$/.exec(request.headers.authorization ?? "")?.[1];
    if (!url.pathname.startsWith("/api/")) return this.serveFile(url, token, response);
    const method = url.pathname.slice("/api/".length);
    const args = argumentsOf(method, url, request.headers["content-type"], await text(request));
    this.requests.push({ method, args });

    const fault = this.fault({ method, args });
    if (fault === 429) this.limitedUntil = this.seconds() + RETRY_AFTER_SECONDS;
    if (this.seconds() < this.limitedUntil) {
      response.setHeader("retry-after", this.limitedUntil - this.seconds());
      return sendJson(response, { ok: false, error: "ratelimited" }, 429);
    }
    if (typeof fault === "number") return response.writeHead(fault).end("<h1>Server Error</h1>");
    if (fault && fault !== "lost") return sendJson(response, { ok: false, error: fault });
    const answer = this.answer(method, args, token);
    if (fault === "lost") return response.destroy();
    if (!this.refusalOf(token)) response.setHeader("x-oauth-scopes", this.scopes.join(","));
    sendJson(response, answer);
  }

  answer(method, args, token) {
    try {
      if (method === "oauth.v2.access" && this.rotation)
        return { ok: true, ...this.rotation.access(args) };
      if (!Object.hasOwn(METHODS, method)) throw new NotOk("unknown_method");
      if (this.refusalOf(token)) throw new NotOk(this.refusalOf(token));
      return { ok: true, ...METHODS[method](this, args, token) };
    } catch (error) {
      if (!(error instanceof NotOk)) throw error;
      return { ok: false, error: error.message, ...error.more };
    }
  }

  need(scope) {
    if (!this.scopes.includes(scope))
      throw new NotOk("missing_scope", { needed: scope, provided: this.scopes.join(",") });
  }

  /** Without a token that may read it, a file's address leads to the page for signing in. */
  serveFile({ pathname }, token, response) {
    const file = [...this.files.values()].find((one) => one.url_private.endsWith(pathname));
    if (pathname === "/") response.writeHead(200, { "content-type": "text/html" }).end("Sign in");
    else if (this.refusalOf(token) || !this.scopes.includes("files:read"))
      response.writeHead(302, { location: `/?redir=${encodeURIComponent(pathname)}` }).end();
    else if (file === undefined) response.writeHead(404).end();
    else if (file.movedTo) response.writeHead(302, { location: file.movedTo }).end();
    else response.writeHead(200, { "content-type": file.mimetype }).end(file.content);
  }

  sendEvent(event, { isShared = false } = {}) {
    const install = { enterprise_id: null, team_id: TEAM, user_id: BOT, is_bot: true };
    return this.send(event.type, {
      ...{ token: "unused", team_id: TEAM, api_app_id: APP, type: "event_callback", event },
      ...{ event_id: this.nextId("Ev"), event_time: this.seconds() },
      authorizations: [{ ...install, is_enterprise_install: false }],
      is_ext_shared_channel: isShared,
    });
  }

  /** A delivery's `send` repeats it, as Slack does when it hears no answer, and gives the status. */
  async send(event, payload) {
    if (this.to === undefined) return;
    const delivery = { event, payload: structuredClone(payload), statuses: [], log: () => {} };
    delivery.send = async (changes) => {
      const retry = delivery.statuses.length;
      const response = await this.deliver({ ...delivery, retry, ...changes });
      await response.arrayBuffer();
      delivery.statuses.push(response.status);
      return response.status;
    };
    this.post.all.push(delivery);
    await this.post.dispatch(delivery);
  }

  deliver(delivery) {
    return (typeof this.to === "string" ? fetch : this.to)(this.request(delivery));
  }

  /** An event is JSON. A button's press is a form. */
  request({ payload, secret = this.signingSecret, at = this.seconds(), retry = 0 }) {
    const isForm = payload.type === "block_actions";
    const json = typeof payload === "string" ? payload : JSON.stringify(payload);
    const body = isForm ? String(new URLSearchParams({ payload: json })) : json;
    const signature = createHmac("sha256", secret).update(`v0:${at}:${body}`).digest("hex");
    const headers = {
      "content-type": isForm ? "application/x-www-form-urlencoded" : "application/json",
      "x-slack-request-timestamp": String(at),
      "x-slack-signature": `v0=${signature}`,
      ...(retry > 0 && { "x-slack-retry-num": retry, "x-slack-retry-reason": "http_timeout" }),
    };
    const url = typeof this.to === "string" ? this.to : "http://127.0.0.1/webhooks/slack";
    return new Request(url, { method: "POST", headers, body });
  }
}

/** Only the methods that write read a JSON body. The others pass over it. */
function argumentsOf(method, url, type, body) {
  if (type?.startsWith("application/json"))
    return /^chat\.(postMessage|update)$/.test(method) ? JSON.parse(body) : {};
  return Object.fromEntries([...url.searchParams, ...new URLSearchParams(body)]);
}
