// Jira Cloud on loopback: the site at `url`, Atlassian's gateway at `gatewayUrl`, and OAuth at
// /oauth/token. An access token is good only at the gateway.
//
//   const jira = await startJira({ clock });
//   const { email, token } = jira.addToken("robot");    // or jira.addClient(jira.user("downbeat"))
//   const secret = jira.addWebhook(to);
//   const issue = await jira.openIssue({ title: "Add a cart" });
//   await issue.label("downbeat");
//
// Each action takes `by`, an account's id, and resolves once its webhooks are answered. Mallory is a
// customer, and `downbeat` and `otherbot` are apps. Bob hides his e-mail address.

import { randomBytes } from "node:crypto";
import { TicketStandIn } from "../tickets/stand-in.ts";
import { toText, toWiki, typed } from "./adf.ts";
import { ROUTES, refusal } from "./api.ts";

const GATEWAY = "/ex/jira/1a11d016-0000-4c3e-b9ab-142dd06acb1b";
const STATUSES = {
  ...{ Todo: "new", "In Progress": "indeterminate", Blocked: "indeterminate" },
  ...{ "In Review": "indeterminate", Done: "done", Canceled: "done" },
};
const PATTERNS = Object.entries(ROUTES).map(([route, handle]) => {
  const source = route.replace(":issue", "(?<issue>[^/]+)").replace(/:(id|key)/, "(?<id>[^/]+)");
  return { pattern: new RegExp(`^${source}$`), handle };
});

export async function startJira({ clock = Date } = {}) {
  const jira = await new Jira(clock).start();
  return Object.assign(jira, { gatewayUrl: `${jira.url}${GATEWAY}` });
}

class Jira extends TicketStandIn {
  name = "jira";
  tokenSeconds = 3600;
  lastId = 10_000;
  users = new Map();
  keys = new Map();
  files = new Map();
  issues = [];
  /** The permissions that our account lacks. */
  denied = [];
  /** A status with `isUnreachable` has no transition, and one with `needs` asks for that field. */
  projects = ["ENG", "OPS", "WEB"].map((key) => ({
    ...{ id: this.nextId(), key, count: 0 },
    projectTypeKey: key === "OPS" ? "service_desk" : "software",
    statuses: Object.entries(STATUSES).map(([name, category]) => ({
      ...{ id: this.nextId(), name, statusCategory: { key: category } },
    })),
  }));

  nextId() {
    return String(++this.lastId);
  }

  user(accountId) {
    const accountType = { mallory: "customer", downbeat: "app", otherbot: "app" }[accountId];
    const displayName = accountId.replace(/^./, (letter) => letter.toUpperCase());
    const fresh = { accountId, displayName, accountType: accountType ?? "atlassian", active: true };
    if (accountId !== "bob") fresh.emailAddress = `${accountId}@example.com`;
    if (!this.users.has(accountId)) this.users.set(accountId, fresh);
    return this.users.get(accountId);
  }

  project(key) {
    return this.projects.find((one) => one.key === key);
  }

  addToken(accountId) {
    const [email, token] = [`${accountId}@example.com`, randomBytes(24).toString("hex")];
    this.keys.set(`Basic ${btoa(`${email}:${token}`)}`, this.user(accountId));
    return { email, token };
  }

  async openIssue({ by = "alice", ...fields } = {}) {
    const issue = new Issue(this, by, fields);
    this.issues.push(issue);
    await issue.announce("jira:issue_created", "issue_created", by);
    return issue;
  }

  envelope({ id, payload }, sign) {
    const body = JSON.stringify(payload);
    const headers = {
      "content-type": "application/json; charset=UTF-8",
      "x-atlassian-webhook-identifier": id,
      "x-atlassian-webhook-flow": "Primary",
      "x-hub-signature": `sha256=${sign(body)}`,
    };
    return { headers, body };
  }

  limited() {
    const seconds = Math.ceil((this.limitedUntil - this.clock.now()) / 1000);
    return { ...refusal(429, "Rate limit exceeded"), headers: { "retry-after": String(seconds) } };
  }

  answer(request) {
    const { method, headers, isJson } = request;
    const isGateway = request.path.startsWith(GATEWAY);
    const [, path] = /^\/rest\/api\/3(\/.*)/.exec(request.path.replace(GATEWAY, "")) ?? [];
    const route = PATTERNS.find(({ pattern }) => pattern.test(`${method} ${path}`));
    if (route === undefined) return { status: 404, content: "<html>Not found</html>" };
    if (method !== "GET" && !isJson) return { status: 415 };

    const me =
      this.keys.get(headers.authorization) ?? (isGateway ? this.bearerOf(headers) : undefined);
    const { issue: named, id } = route.pattern.exec(`${method} ${path}`).groups ?? {};
    if (!me && isGateway) return { status: 401, json: { code: 401, message: "Unauthorized" } };
    // The site takes a wrong token for none, and so says that an issue is not there.
    const failed = !me &&
      headers.authorization && { "x-seraph-loginreason": "AUTHENTICATED_FAILED" };
    const issue = me && this.issues.find((one) => [one.id, ...one.keys].includes(named));
    if (named !== undefined && !issue) {
      const message = "Issue does not exist or you do not have permission to see it.";
      return { ...refusal(404, message), headers: failed || {} };
    }
    if (!me)
      return { status: 401, content: "Client must be authenticated to access this resource." };
    return route.handle({ ...request, jira: this, me, issue, id });
  }
}

/** As Jira writes it: with an offset, and no colon in that. */
function timeOf(ms) {
  return new Date(ms - 8 * 3_600_000).toISOString().replace("Z", "-0800");
}

class Issue {
  keys = [];
  comments = [];
  files = [];
  /** Its remote links. */
  attachments = new Map();
  /** The names of the statuses that it was moved to. */
  moves = [];

  constructor(jira, by, { title = "Add a cart", body, labels = [], team = "ENG", ...rest }) {
    Object.assign(this, { jira, id: jira.nextId(), title, labels });
    this.description = (typeof body === "string" ? body && typed(body) : body) || null;
    this.creator = jira.user(by);
    this.reporter = jira.user(rest.reporter ?? by);
    this.assignee = rest.assignee ? jira.user(rest.assignee) : null;
    this.components = (rest.components ?? []).map((name) => ({ name }));
    this.enter(team);
  }

  enter(key) {
    this.project = this.jira.project(key);
    this.keys.push(`${key}-${++this.project.count}`);
    this.state = this.project.statuses.find(({ name }) => name === (this.state?.name ?? "Todo"));
  }

  get url() {
    return `${this.jira.url}/browse/${this.keys.at(-1)}`;
  }

  view(write = (document) => document) {
    const { title: summary, labels, creator, reporter, assignee, state: status } = this;
    const { id, key, projectTypeKey } = this.project;
    const fields = {
      ...{ summary, labels, creator, reporter, assignee, status, attachment: this.files },
      description: this.description && write(this.description),
      project: { id, key, name: `Project ${key}`, projectTypeKey },
      components: this.components,
    };
    return { id: this.id, key: this.keys.at(-1), fields };
  }

  transitions() {
    return this.project.statuses
      .filter(({ isUnreachable }) => !isUnreachable)
      .map((to) => ({ id: `9${to.id}`, name: `Go to ${to.name}`, to, isAvailable: true }));
  }

  announce(webhookEvent, issue_event_type_name, by = "alice", rest = {}) {
    const { jira } = this;
    const head = { timestamp: jira.moment(), webhookEvent, issue_event_type_name };
    return jira.deliver(webhookEvent, {
      ...head,
      user: jira.user(by),
      issue: this.view(toWiki),
      ...rest,
    });
  }

  changed(field, values, by) {
    const none = { from: null, fromString: null, to: null, toString: null };
    const items = [{ field, fieldtype: "jira", fieldId: field, ...none, ...values }];
    const changelog = { id: this.jira.nextId(), items };
    return this.announce("jira:issue_updated", "issue_updated", by, { changelog });
  }

  relabel(labels, by) {
    const values = { fromString: this.labels.join(" "), toString: labels.join(" ") };
    this.labels = labels;
    return this.changed("labels", values, by);
  }

  label(name, by) {
    return this.relabel([...this.labels, name].sort(), by);
  }

  unlabel(name, by) {
    return this.relabel(
      this.labels.filter((one) => one !== name),
      by,
    );
  }

  assign(accountId, by) {
    const from = this.assignee?.accountId ?? null;
    this.assignee = this.jira.user(accountId);
    return this.changed(
      "assignee",
      { from, to: accountId, toString: this.assignee.displayName },
      by,
    );
  }

  moveTo(name, by) {
    this.moves.push(name);
    this.state = this.project.statuses.find((one) => one.name === name);
    return this.changed("status", { to: this.state.id, toString: name }, by);
  }

  transfer(key, by) {
    this.enter(key);
    return this.changed("project", { to: this.project.id }, by);
  }

  attach(filename, content, by = "alice", mimeType = "image/png") {
    const { jira } = this;
    const id = jira.nextId();
    const url = `${jira.url}/rest/api/3/attachment/content/${id}`;
    jira.files.set(id, content);
    this.files.push({
      id,
      filename,
      mimeType,
      size: content.length,
      author: jira.user(by),
      content: url,
    });
  }

  /** It is announced twice: as a comment, and as a change to its issue. */
  async comment(body, by = "alice", { properties = [], visibility, parentId } = {}) {
    const { jira } = this;
    const author = jira.user(by);
    const stored = {
      id: jira.nextId(),
      parentId: parentId && Number(parentId),
      author,
      updateAuthor: author,
      created: timeOf(jira.moment()),
    };
    const view = (withProperties) => ({
      ...{ ...stored, body: comment.body, visibility, jsdPublic: !comment.isInternal() },
      properties: withProperties ? comment.properties : undefined,
    });
    const announce = (event) => {
      const payload = { comment: { ...view(), body: toWiki(comment.body) } };
      const { id, key, fields } = this.view();
      const issue = { id, key, fields: { summary: fields.summary, project: fields.project } };
      jira.deliver(event, { timestamp: jira.moment(), webhookEvent: event, issue, ...payload });
      const name = event === "comment_created" ? "issue_commented" : "issue_comment_edited";
      return this.announce("jira:issue_updated", name, by, payload);
    };
    const comment = {
      ...{ ...stored, properties, view },
      body: typeof body === "string" ? typed(body) : body,
      isInternal: () =>
        comment.properties.some(({ key, value }) => key === "sd.public.comment" && value.internal),
      // The worst case: an edit that names no properties loses them.
      edit({ body, properties = [] }) {
        Object.assign(comment, { body, properties });
        return announce("comment_updated");
      },
    };
    this.comments.push(comment);
    await announce("comment_created");
  }

  texts() {
    return this.comments.map(({ body }) => toText(body));
  }
}
