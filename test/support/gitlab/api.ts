import { Pipeline } from "./pipelines.ts";

const MAX_TITLE = 255;
const MAX_TEXT = 1_000_000;

export class Refusal extends Error {
  constructor(status, message, headers) {
    super(String(message));
    Object.assign(this, { status, json: { message }, headers });
  }
}

function found(thing, name) {
  if (thing === undefined) throw new Refusal(404, `404 ${name} Not Found`);
  return thing;
}

/** A route's answer is a list, which is paged, a `Reply`, or else an object. */
class Reply {
  constructor(fields) {
    Object.assign(this, fields);
  }
}

const created = (json) => new Reply({ status: 201, json });

function file({ gitlab }, content) {
  if (gitlab.storage === undefined) return new Reply({ status: 200, file: content });
  const location = `${gitlab.storage}/${Buffer.from(content).toString("base64url")}`;
  return new Reply({ status: 302, json: {}, headers: { location } });
}

function tokenJson(gitlab, { token, family, user, ...rest }) {
  return { ...rest, user_id: gitlab.user(user).id, name: "downbeat", active: true };
}

const threadOf = ({ project }, collection, iid) =>
  found((collection === "issues" ? project.issues : project.mergeRequests)[iid - 1], "");
const requestOf = (call, iid) => threadOf(call, "merge_requests", iid);
const pipelineOf = ({ project }, id) =>
  found(
    project.pipelines.find((one) => one.id === Number(id)),
    "",
  );
const isChild = ({ source }) => source === "parent_pipeline";
const isCommit = ({ project }, sha) =>
  [...project.tips.values()].includes(sha) ||
  project.bare.run(["cat-file", "-e", `${sha}^{commit}`], { allowed: [0, 1, 128] }).status === 0;
const sorted = (list, { query }) => (query.get("sort") === "asc" ? list : list.toReversed());
const matches = ({ query }, name, value) => [null, "all", String(value)].includes(query.get(name));
const isUpdated = ({ query }, { updatedAt }) => updatedAt >= (query.get("updated_after") ?? "");

function textOf({ body }, name, limit = MAX_TEXT) {
  if (typeof body[name] !== "string" || body[name].trim() === "")
    throw new Refusal(400, { [name]: ["can't be blank"] });
  if (body[name].length > limit) throw new Refusal(400, { [name]: ["is too long"] });
  return body[name];
}

const ROUTES = {
  "GET /personal_access_tokens/self": ({ gitlab, token }) => tokenJson(gitlab, token),

  "POST /personal_access_tokens/self/rotate"({ gitlab, token, body }) {
    const { expires_at = gitlab.date(7) } = body;
    if (expires_at > gitlab.date(365)) throw new Refusal(400, "Expiration date is too late");
    token.revoked = true;
    const value = gitlab.addToken({ user: token.user, scopes: token.scopes, family: token.family });
    return {
      ...tokenJson(gitlab, Object.assign(gitlab.liveToken(value), { expires_at })),
      token: value,
    };
  },

  "GET /user": ({ gitlab, token }) => gitlab.user(token.user),
  "GET /users": ({ gitlab, query }) => [gitlab.user(query.get("username").toLowerCase())],
  "GET /users/:id": ({ gitlab }, id) => {
    const user = found(
      gitlab.users.find((one) => one.id === Number(id)),
      "User",
    );
    return { ...user, bot: /_bot_/.test(user.username) };
  },
};

/** Each with the access level that it needs. */
const PROJECT_ROUTES = {
  "GET ": [0, ({ project }) => project.json()],

  "GET /push_rule": [40, ({ project }) => project.pushRule ?? null],

  "GET /members/all": [
    10,
    ({ gitlab, project }) =>
      [...new Set([project.members, ...Object.values(gitlab.groups)].flatMap(Object.keys))]
        .map((name) => ({ ...gitlab.user(name), access_level: project.levelOf(name) }))
        .filter(({ access_level }) => access_level > 0),
  ],

  "GET /members/all/:id": [
    10,
    ({ gitlab, project }, id) => {
      const user = gitlab.users.find((one) => one.id === Number(id));
      const access_level = found((user && project.levelOf(user.username)) || undefined, "");
      return { membership_state: "active", ...user, access_level };
    },
  ],

  "GET /events": [
    10,
    (call) => {
      const { issues, mergeRequests } = call.project;
      const notes = [...issues, ...mergeRequests].flatMap(({ comments }) => comments);
      const events = notes
        .filter(({ created_at }) => created_at.slice(0, 10) > (call.query.get("after") ?? ""))
        .sort((a, b) => a.id - b.id)
        .map((note) => ({
          id: note.id,
          action_name: "commented on",
          created_at: note.created_at,
          note,
        }));
      return sorted(events, call);
    },
  ],

  "GET /issues": [
    10,
    (call) =>
      sorted(call.project.issues, call)
        .filter((issue) => matches(call, "state", issue.state) && isUpdated(call, issue))
        .filter(({ labels }) => [null, ...labels].includes(call.query.get("labels")))
        .map((issue) => issue.json()),
  ],
  "GET /issues/:iid": [10, (call, iid) => threadOf(call, "issues", iid).json()],
  "GET /issues/:iid/resource_label_events": [
    10,
    (call, iid) => threadOf(call, "issues", iid).labelEvents,
  ],

  "GET /(issues|merge_requests)/:iid/notes": [
    10,
    (call, collection, iid) => sorted(threadOf(call, collection, iid).notes, call),
  ],

  "POST /(issues|merge_requests)/:iid/notes": [
    10,
    (call, collection, iid) => {
      const thread = threadOf(call, collection, iid);
      const note = thread.write(textOf(call, "body"), { by: call.token.user });
      void thread.announce(note, "create");
      return created(note);
    },
  ],

  "PUT /(issues|merge_requests)/:iid/notes/:id": [
    10,
    (call, collection, iid, id) => {
      const thread = threadOf(call, collection, iid);
      const note = found(
        thread.notes.find((one) => one.id === Number(id)),
        "Note",
      );
      const { user } = call.token;
      if (note.author.username !== user && call.project.levelOf(user) < 40)
        throw new Refusal(403, "403 Forbidden");
      void thread.editComment(note, textOf(call, "body"));
      return note;
    },
  ],

  "GET /merge_requests": [
    20,
    (call) =>
      sorted(call.project.mergeRequests, call)
        .filter((one) => matches(call, "state", one.state) && isUpdated(call, one))
        .filter(({ branch }) => matches(call, "source_branch", branch))
        .map((request) => request.json()),
  ],

  "POST /merge_requests": [
    30,
    (call) => {
      const { project, token, body } = call;
      const { source_branch: branch, target_branch: base } = body;
      const title = textOf(call, "title", MAX_TITLE);
      if (!project.tips.has(branch)) throw new Refusal(400, { source_branch: ["does not exist"] });
      const other = project.mergeRequests.find(
        (one) =>
          one.branch === branch && one.state === "opened" && one.sourceProject === project.id,
      );
      if (other) {
        const problem = `Another open merge request already exists for this source branch: !${other.iid}`;
        throw new Refusal(409, [problem]);
      }
      void project.openMergeRequest({
        branch,
        base,
        title,
        body: body.description,
        by: token.user,
      });
      return created(project.mergeRequests.at(-1).json());
    },
  ],

  "GET /merge_requests/:iid": [20, (call, iid) => requestOf(call, iid).json({ checks: true })],
  "PUT /merge_requests/:iid": [
    30,
    (call, iid) => {
      const request = requestOf(call, iid);
      void request.edit({ body: textOf(call, "description") }, call.token.user);
      return request.json();
    },
  ],
  "GET /merge_requests/:iid/versions": [20, (call, iid) => requestOf(call, iid).versions],
  "GET /merge_requests/:iid/pipelines": [
    20,
    (call, iid) => requestOf(call, iid).pipelines.map((pipeline) => pipeline.json()),
  ],

  "GET /merge_trains/merge_requests/:iid": [
    20,
    (call, iid) => {
      if (call.project.hasNoTrains) throw new Refusal(403, "403 Forbidden");
      found(requestOf(call, iid).isOnTrain || undefined, "Merge Train Merge Request");
      return { id: 1, status: "fresh" };
    },
  ],

  "GET /repository/branches/:name": [
    20,
    ({ project }, name) => ({ name, commit: { id: found(project.tips.get(name), "Branch") } }),
  ],

  "GET /repository/commits/:sha": [
    20,
    (call, id) => {
      found(isCommit(call, id) || undefined, "Commit");
      return { id, parent_ids: call.project.git("log", "-1", "--format=%P", id).split(" ") };
    },
  ],

  "GET /repository/merge_base": [
    20,
    (call) => {
      const refs = call.query.getAll("refs[]");
      if (refs.length < 2) throw new Refusal(400, "Provide at least 2 refs");
      const unknown = refs.find((ref) => !isCommit(call, ref));
      if (unknown) throw new Refusal(400, `Could not find ref: ${unknown}`);
      const { text } = call.project.bare.run(["merge-base", ...refs], { allowed: [0, 1] });
      return { id: found(text || undefined, "Merge Base") };
    },
  ],

  "GET /pipelines": [
    20,
    (call) =>
      sorted(call.project.pipelines, call)
        .filter((pipeline) => !isChild(pipeline) && matches(call, "sha", pipeline.sha))
        .map((pipeline) => pipeline.json()),
  ],
  "GET /pipelines/:id": [
    20,
    (call, id) => {
      const pipeline = pipelineOf(call, id);
      return { ...pipeline.json(), yaml_errors: pipeline.yamlErrors ?? null };
    },
  ],
  "GET /pipelines/:id/(jobs|bridges)": [
    20,
    (call, id, kind) => {
      const pipeline = pipelineOf(call, id);
      return (call.query.get("include_retried") === "true" ? pipeline.jobs : pipeline.latest)
        .filter((job) => !job.external && (job.downstream !== undefined) === (kind === "bridges"))
        .map((job) => pipeline.jobJson(job))
        .reverse();
    },
  ],
  "GET /jobs/:id/trace": [
    20,
    (call, id) => {
      const jobs = call.project.pipelines.flatMap(({ jobs }) => jobs);
      const job = jobs.find((one) => one.id === Number(id) && !one.external && !one.downstream);
      return file(call, found(job, "").log ?? "");
    },
  ],

  "GET /repository/commits/:sha/statuses": [
    20,
    (call, sha) => {
      found(isCommit(call, sha) || undefined, "Commit");
      return call.project.pipelines
        .filter((one) => one.sha === sha && !isChild(one) && matches(call, "pipeline_id", one.id))
        .flatMap((pipeline) => pipeline.latest.map((job) => pipeline.statusJson(job)));
    },
  ],

  // With no pipeline to join, a status becomes a pipeline of its own.
  "POST /statuses/:sha": [
    30,
    (call, sha) => {
      const { project, body } = call;
      const { state: status, name = "default", pipeline_id, description, target_url } = body;
      found(isCommit(call, sha) || undefined, "Commit");
      if (description?.length > MAX_TITLE) throw new Refusal(400, { description: ["is too long"] });
      let pipeline = project.pipelines.findLast(
        (one) => one.sha === sha && !isChild(one) && one.id === (pipeline_id ?? one.id),
      );
      if (pipeline_id) found(pipeline, "Pipeline for pipeline_id, sha and ref");
      const ref = [...project.tips].find(([, tip]) => tip === sha)?.[0];
      pipeline ??= new Pipeline(project, { sha, ref, source: "external" });
      for (const job of pipeline.jobs) job.retried ||= job.name === name;
      const job = pipeline.add({ name, status, description, target_url, external: true });
      return created(pipeline.statusJson(job));
    },
  ],

  "GET /uploads/:secret/:name": [
    10,
    (call, secret, name) =>
      file(call, found(call.project.uploads.get(`/uploads/${secret}/${name}`), "Upload")),
  ],

  "GET /hooks": [40, ({ project }) => project.webhooks.map((webhook) => webhook.json())],
  "POST /hooks/:id/test/push_events": [
    40,
    ({ project }, id) => {
      const webhook = found(
        project.webhooks.find((one) => one.id === Number(id)),
        "",
      );
      const push = {
        object_kind: "push",
        ref: "refs/heads/main",
        project: project.hookAttributes(),
      };
      void webhook.send(push, { isTest: true });
      return created({ message: "201 Created" });
    },
  ],
};

function match(routes, line) {
  for (const [pattern, route] of Object.entries(routes)) {
    const parts = new RegExp(`^${pattern.replace(/:\w+/g, "([^/]+)")}$`).exec(line);
    if (parts) return [route, parts.slice(1).map(decodeURIComponent)];
  }
  throw Object.assign(new Refusal(404), { json: { error: "404 Not Found" } });
}

export function answerApi(gitlab, request) {
  const call = { ...request, gitlab, token: authenticate(gitlab, request) };
  const [, key, rest] = /^\/projects\/([^/]+)(.*)$/.exec(call.path) ?? [];
  if (key === undefined) {
    const [route, parts] = match(ROUTES, `${call.method} ${call.path}`);
    return replyOf(call, route(call, ...parts));
  }
  const [[needed, route], parts] = match(PROJECT_ROUTES, `${call.method} ${rest}`);
  call.project = projectOf(call, decodeURIComponent(key), rest);
  if (call.project.levelOf(call.token.user) < needed) throw new Refusal(403, "403 Forbidden");
  return replyOf(call, route(call, ...parts));
}

function authenticate(gitlab, { secret, path }) {
  const token = gitlab.liveToken(secret);
  if (token === undefined) {
    // A second rotation of one token revokes its successors.
    const reused = path.endsWith("/rotate") && gitlab.tokens.find((one) => one.token === secret);
    for (const one of gitlab.tokens)
      one.revoked ||= reused?.revoked && one.family === reused.family;
    throw new Refusal(401, "401 Unauthorized");
  }
  if (!token.scopes.includes("api") && path !== "/personal_access_tokens/self") {
    const error_description =
      "The request requires higher privileges than provided by the access token.";
    throw Object.assign(new Refusal(403), {
      json: { error: "insufficient_scope", error_description },
    });
  }
  return token;
}

function projectOf({ gitlab, token, method, url }, key, rest) {
  const project = gitlab.find(key);
  const isSeen = project && (project.visibility !== "private" || project.levelOf(token.user) > 0);
  found(isSeen || undefined, "Project");
  if (!key.includes("/") || project.path.toLowerCase() === key.toLowerCase()) return project;
  if (method !== "GET")
    throw new Refusal(405, "Non GET methods are not allowed for moved projects");
  const location = `${gitlab.url}/api/v4/projects/${project.id}${rest}${url.search}`;
  throw new Refusal(301, `This resource has been moved permanently to ${location}`, { location });
}

function replyOf({ gitlab, query, url }, answer) {
  if (answer instanceof Reply) return answer;
  if (!Array.isArray(answer)) return { status: 200, json: answer };
  const size = Math.min(gitlab.pageSize, Number(query.get("per_page") ?? 20));
  const page = Number(query.get("page") ?? 1);
  const isLast = page * size >= answer.length;
  const next = new URL(url);
  next.searchParams.set("page", String(page + 1));
  const headers = {
    ...{ "x-page": page, "x-per-page": size, "x-next-page": isLast ? "" : page + 1 },
    ...(!isLast && { link: `<${next}>; rel="next"` }),
  };
  return { status: 200, json: answer.slice((page - 1) * size, page * size), headers };
}
