// Linear on loopback: GraphQL at /graphql, OAuth at /oauth/token, and private uploads.
//
//   const linear = await startLinear({ clock });    // set `linear.apiUrl` to linear.url
//   const key = linear.addKey("robot");             // or linear.addClient(linear.user("downbeat"))
//   const secret = linear.addWebhook(to);
//   const issue = await linear.openIssue({ title: "Add a cart" });
//   await issue.label("downbeat");
//
// Each action takes `by`, a user's name and id, and resolves once its webhook is answered. Mallory is a guest,
// `downbeat` and `otherbot` are apps, and `slack` is an integration. Anyone else is a member.

import { randomBytes, randomUUID } from "node:crypto";
import { execute, parse, validate } from "graphql";
import { TicketStandIn } from "../tickets/stand-in.ts";
import { rootFor } from "./api.ts";
import { schema } from "./schema.ts";

const STATES = {
  ...{ Todo: "unstarted", "In Progress": "started", Blocked: "started" },
  ...{ "In Review": "started", Done: "completed", Canceled: "canceled", Duplicate: "duplicate" },
};

export function startLinear({ clock = Date } = {}) {
  return new Linear(clock).start();
}

class Linear extends TicketStandIn {
  name = "linear";
  schema = schema;
  needsScope = true;
  tokenSeconds = 30 * 86_400 - 1;
  organization = { id: randomUUID(), name: "Acme" };
  users = new Map();
  keys = new Map();
  labels = new Map();
  uploads = new Map();
  commentIds = new Set();
  issues = [];
  teams = ["ENG", "OPS", "WEB"].map((key) => ({
    ...{ id: randomUUID(), key, name: key, count: 0 },
    states: Object.entries(STATES).map(([name, type]) => ({ id: randomUUID(), name, type })),
  }));

  user(name) {
    const app = ["downbeat", "otherbot"].includes(name);
    const email = app ? `${name}@oauthapp.linear.app` : `${name}@example.com`;
    const fresh = { id: name, name, email, active: true, guest: name === "mallory", app };
    if (!this.users.has(name)) this.users.set(name, fresh);
    return this.users.get(name);
  }

  team(key) {
    return this.teams.find((one) => one.key === key);
  }

  labelNamed(name) {
    if (!this.labels.has(name)) this.labels.set(name, { id: randomUUID(), name, color: "#5e6ad2" });
    return this.labels.get(name);
  }

  addKey(name) {
    const key = `lin_api_${randomBytes(20).toString("hex")}`;
    this.keys.set(key, this.user(name));
    return key;
  }

  /** Gives its address. */
  upload(content) {
    const path = `/${this.organization.id}/${randomUUID()}/${randomUUID()}`;
    this.uploads.set(path, content);
    return `${this.url}${path}`;
  }

  async openIssue({ by = "alice", ...fields } = {}) {
    const issue = new Issue(this, by, fields);
    this.issues.push(issue);
    await this.announce("Issue", "create", by, { data: issue.snapshot(), url: issue.url });
    return issue;
  }

  announce(type, action, by, rest) {
    const { id, name, email } = this.user(by);
    const url = `https://linear.app/acme/profiles/${name}`;
    const actor =
      by === "slack"
        ? { id, type: "integration", service: "slack" }
        : { id, type: "user", name, email, url };
    const createdAt = new Date(this.moment()).toISOString();
    const from = { organizationId: this.organization.id, webhookId: this.organization.id };
    return this.deliver(type, { action, type, actor, createdAt, ...rest, ...from });
  }

  /** Linear's SDK judges a delivery's age by the real clock. */
  envelope({ id, event, payload, sentAt = Date.now() }, sign) {
    const body = JSON.stringify({ ...payload, webhookTimestamp: sentAt });
    const headers = {
      "content-type": "application/json; charset=utf-8",
      "linear-delivery": id,
      "linear-event": event,
      "linear-signature": sign(body),
      "linear-timestamp": String(sentAt),
    };
    return { headers, body };
  }

  /** Each of the limits has its own end, and only one of them is reached. */
  limited() {
    const headers = {
      "x-ratelimit-requests-remaining": "1200",
      "x-ratelimit-requests-reset": String(this.clock.now() + 3_000_000),
      "x-ratelimit-complexity-remaining": "0",
      "x-ratelimit-complexity-reset": String(this.limitedUntil),
    };
    return { ...failure(400, "Rate limit exceeded", "ratelimited", "RATELIMITED"), headers };
  }

  async answer({ method, path, headers, body, isJson }) {
    // A key goes without "Bearer", and an access token with it.
    const me = this.keys.get(headers.authorization) ?? this.bearerOf(headers);
    if (me === undefined) {
      const message = "Authentication required, not authenticated";
      return failure(401, message, "authentication error", "AUTHENTICATION_ERROR");
    }
    const upload = this.uploads.get(path);
    if (upload) return upload.location ? { status: 302, headers: upload } : { content: upload };
    if (method !== "POST" || path !== "/graphql" || !isJson) return { status: 404 };

    const document = parse(body.query);
    const [fault] = validate(this.schema, document);
    if (fault) return failure(400, fault.message, "graphql error", "GRAPHQL_VALIDATION_FAILED");
    const request = { schema: this.schema, document, variableValues: body.variables };
    const json = await execute({ ...request, rootValue: rootFor(this, me) });
    // An error while it runs comes with a 200.
    return { status: "data" in json ? 200 : 400, json };
  }
}

function failure(status, message, type, code) {
  return { status, json: { errors: [{ message, extensions: { type, code } }] } };
}

class Issue {
  id = randomUUID();
  comments = [];
  attachments = new Map();
  /** The names of the states that it was moved to. */
  moves = [];

  constructor(linear, by, { title = "Add a cart", body, labels = [], team = "ENG", ...rest }) {
    const { assignee, delegate, project, ...others } = rest;
    Object.assign(this, { linear, title, description: body || null, ...others });
    this.creator = linear.user(by);
    this.assignee = assignee && linear.user(assignee);
    this.delegate = delegate && linear.user(delegate);
    this.project = project && { id: randomUUID(), name: project };
    this.labels = labels.map((name) => linear.labelNamed(name));
    Object.assign(this, this.placeIn(team));
  }

  placeIn(key) {
    const team = this.linear.team(key);
    const identifier = `${key}-${++team.count}`;
    const url = `https://linear.app/acme/issue/${identifier}/a-title`;
    const state = team.states.find(({ name }) => name === (this.state?.name ?? "Todo"));
    return { team, identifier, url, state };
  }

  payload() {
    const { id, identifier, title, description, url, labels, team, state, project } = this;
    const person = (one) => one && { id: one.id, name: one.name, email: one.email };
    return {
      ...{ id, identifier, title, description, url, labels, state, project },
      ...{ labelIds: labels.map((one) => one.id), stateId: state.id, creatorId: this.creator.id },
      ...{ teamId: team.id, team: { id: team.id, key: team.key, name: team.name } },
      ...{ assigneeId: this.assignee?.id, assignee: person(this.assignee) },
      ...{ delegateId: this.delegate?.id, delegate: person(this.delegate) },
    };
  }

  snapshot() {
    return { ...this.payload(), updatedAt: new Date(this.linear.moment()).toISOString() };
  }

  change(fields, by = "alice") {
    const before = this.payload();
    const data = Object.assign(this, fields).snapshot();
    const changed = Object.keys(data).filter(
      (key) => /Ids?$|^title$/.test(key) && String(before[key]) !== String(data[key]),
    );
    const updatedFrom = Object.fromEntries(changed.map((key) => [key, before[key] ?? null]));
    return this.linear.announce("Issue", "update", by, { data, updatedFrom, url: this.url });
  }

  label(name, by) {
    return this.change({ labels: [...this.labels, this.linear.labelNamed(name)] }, by);
  }

  unlabel(name, by) {
    return this.change({ labels: this.labels.filter((one) => one.name !== name) }, by);
  }

  assign(name, by) {
    return this.change({ assignee: this.linear.user(name) }, by);
  }

  delegateTo(name, by) {
    return this.change({ delegate: name && this.linear.user(name) }, by);
  }

  moveTo(name, by) {
    this.moves.push(name);
    return this.change({ state: this.team.states.find((one) => one.name === name) }, by);
  }

  transfer(key, by) {
    return this.change(this.placeIn(key), by);
  }

  comment(body, by = "alice", { id = randomUUID(), botActor, parentId } = {}) {
    const { linear, identifier, title, url } = this;
    const isOutside = by === "slack";
    const user = isOutside ? null : linear.user(by);
    const externalUser = isOutside ? { id: randomUUID() } : null;
    const createdAt = new Date(linear.moment()).toISOString();
    const comment = { id, body, createdAt, user, externalUser, botActor, parentId };
    const { team, teamId } = this.payload();
    const announce = (action) => {
      const data = {
        ...{ id, body: comment.body, createdAt, issueId: this.id, userId: user?.id, botActor },
        parentId,
        issue: { id: this.id, identifier, title, url, team, teamId },
      };
      return linear.announce("Comment", action, by, { data, url: `${url}#comment-${id}` });
    };
    comment.edit = (text) => {
      comment.body = text;
      return announce("update");
    };
    linear.commentIds.add(id);
    this.comments.push(comment);
    return announce("create");
  }

  texts() {
    return this.comments.map(({ body }) => body);
  }
}
