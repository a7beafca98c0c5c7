import { marked } from "marked";
import { may } from "./credentials.ts";
import { found, invalid, Refusal, within } from "./refusal.ts";
import { Pull } from "./threads.ts";

const MAX_BODY = 65_536;
const ROLES = { admin: "admin", maintain: "write", write: "write", none: "none" };

const ok = (json, status = 200) => ({ status, json });
const threadOf = ({ repo }, number) => found(repo.threads[number - 1]);
const pullOf = ({ repo }, number) => found(repo.pulls.find((one) => one.number === +number));
const reviewOf = (call, number, id) =>
  found(pullOf(call, number).reviews.find(({ review }) => review.id === +id));
const hookOf = ({ repo }, id) => found(repo.webhooks.find((one) => one.id === +id));

/** Each is a route, and its answer. The App signs these with its own key. */
const OF_THE_APP = {
  "POST /app/installations/*/access_tokens": ({ github, body }, id) => {
    const installation = found(github.installations.find((one) => one.id === +id));
    return ok(github.credentials.issue(installation, body), 201);
  },
  "GET /app/hook/deliveries": (call) => listAttempts(call, call.github.app.webhook),
  "POST /app/hook/deliveries/*/attempts": (call, id) => redeliver(call.github.app.webhook, id),
};

/** Below a repository, by the permission that they need. A GET reads, and the rest write. */
const OF_A_REPOSITORY = {
  metadata: {
    "GET ": ({ repo, by }) => {
      const push = !["read", "triage"].includes(repo.roles[by]);
      return ok({ ...repo.json(), permissions: { admin: false, pull: true, push } });
    },
    "GET /collaborators/*/permission": ({ repo }, login) => {
      const role_name = repo.roles[login] ?? "read";
      if (role_name === "deleted") throw new Refusal(404, `${login} is not a user`);
      return ok({ permission: ROLES[role_name] ?? "read", role_name });
    },
    "GET /rules/branches/*": (call, branch) => {
      const required = branch === call.repo.defaultBranch ? call.repo.required.ruleset : [];
      const rules = required.map((context) => ({
        type: "required_status_checks",
        parameters: { required_status_checks: [{ context }] },
      }));
      const signed = call.repo.rulesetNeedsSignatures(branch)
        ? [{ type: "required_signatures" }]
        : [];
      return page(call, [{ type: "deletion" }, ...rules, ...signed]);
    },
  },

  contents: {
    "GET /git/trees/*": ({ repo }, name) => {
      const entries = repo.git("ls-tree", "-r", "-t", name).matchAll(/^\d+ (\w+) (\w+)\t(.*)$/gm);
      return ok({
        truncated: false,
        tree: [...entries].map(([, type, sha, path]) => ({ type, sha, path })),
      });
    },
    "GET /git/blobs/*": ({ repo }, sha) =>
      ok({
        encoding: "base64",
        content: Buffer.from(repo.git("cat-file", "blob", sha)).toString("base64"),
      }),
    "POST /git/commits": ({ github, repo, body, by }) => {
      for (const sha of [body.tree, ...body.parents]) requireCommit(repo, sha);
      const isPlain = ["author", "committer", "signature"].every((field) => !(field in body));
      const verified = github.signs && isPlain && by.endsWith("[bot]");
      const verification = { verified, reason: verified ? "valid" : "unsigned" };
      return ok({ sha: repo.bare.commitAs(by, body, verified), verification }, 201);
    },
    "GET /compare/*": ({ repo }, pair) => {
      try {
        return ok({
          merge_base_commit: { sha: repo.git("merge-base", ...pair.split("...")).trim() },
        });
      } catch {
        return found(undefined);
      }
    },
    "GET /branches/*": ({ repo }, name) => {
      const contexts = name === repo.defaultBranch ? repo.required.protection : [];
      const commit = { sha: found(repo.tips.get(name)) };
      return ok({ name, commit, protection: { required_status_checks: { contexts } } });
    },
  },

  issues: {
    "GET /issues/*": (call, number) => ok(rendered(call, threadOf(call, number).asIssue())),
    "GET /issues/*/comments": (call, number) =>
      page(
        call,
        threadOf(call, number).comments.map((one) => rendered(call, one)),
      ),
    "POST /issues/*/comments": (call, number) => {
      const thread = threadOf(call, number);
      if (thread.isLocked) throw new Refusal(403, "Unable to create comment: the issue is locked.");
      void thread.comment(within(MAX_BODY, "Body", call.body.body), call);
      return ok(thread.comments.at(-1), 201);
    },
    "PATCH /issues/comments/*": (call, id) => {
      const isIt = (comment) => comment.id === +id;
      const thread = found(call.repo.threads.find(({ comments }) => comments.some(isIt)));
      const comment = thread.comments.find(isIt);
      void thread.editComment(comment, within(MAX_BODY, "Body", call.body.body), call);
      return ok(comment);
    },
  },

  pull_requests: {
    "GET /pulls": (call) => {
      const { head, state = "open" } = Object.fromEntries(call.url.searchParams);
      const pulls = call.repo.pulls
        .filter((pull) => state === "all" || pull.state === state)
        .filter((pull) => head === undefined || head === `${call.repo.owner}:${pull.branch}`);
      return page(call, pulls.map((pull) => pull.json()).reverse());
    },
    "POST /pulls": openPull,
    "GET /pulls/*": (call, number) => {
      const pull = pullOf(call, number);
      return ok({ ...pull.json(), mergeable: pull.mergeable() });
    },
    "PATCH /pulls/*": (call, number) => {
      const pull = pullOf(call, number);
      within(MAX_BODY, "Body", call.body.body);
      void pull.edit(call.body, call);
      return ok(pull.json());
    },
    "GET /pulls/*/reviews/*": (call, ...ids) => ok(reviewOf(call, ...ids).review),
    "GET /pulls/*/reviews/*/comments": (call, ...ids) => page(call, reviewOf(call, ...ids).remarks),
  },

  checks: {
    "GET /commits/*/check-runs": (call, sha) => {
      const runs = call.repo.checkRuns.filter(({ head_sha }) => head_sha === sha);
      const latest = [...new Map(runs.map((run) => [run.name, run])).values()];
      const { json, ...reply } = page(call, latest);
      return { ...reply, json: { total_count: latest.length, check_runs: json } };
    },
    "POST /check-runs": ({ github, repo, body, by }) => {
      if (!by.endsWith("[bot]")) throw new Refusal(403, "You must authenticate via a GitHub App.");
      const { head_sha, name, conclusion, output } = body;
      if (Buffer.byteLength(output?.summary ?? "") >= MAX_BODY)
        throw invalid("summary exceeds a maximum bytesize of 65535");
      requireCommit(repo, head_sha);
      void repo.check(head_sha, name, conclusion, { output, app: github.app.slug });
      return ok(repo.checkRuns.at(-1), 201);
    },
  },

  statuses: {
    "GET /commits/*/statuses": (call, sha) =>
      page(
        call,
        call.repo.statuses.filter((status) => status.sha === sha),
      ),
    "POST /statuses/*": ({ repo, body, by }, sha) => {
      const description = within(140, "Description", body.description);
      requireCommit(repo, sha);
      void repo.status(sha, body.context, body.state, { description, by });
      return ok(repo.statuses[0], 201);
    },
  },

  actions: {
    "GET /actions/jobs/*/logs": ({ github }, id) => {
      found(github.downloads.get(`/logs/${id}`));
      return { status: 302, headers: { location: `${github.url}/logs/${id}` } };
    },
  },

  repository_hooks: {
    "GET /hooks/*/deliveries": (call, id) => listAttempts(call, hookOf(call, id)),
    "POST /hooks/*/deliveries/*/attempts": (call, hook, id) => redeliver(hookOf(call, hook), id),
  },
};

/** Gives `{ status, headers, json }`, or throws a `Refusal`. */
export function answerApi(github, request) {
  const { method, path, authorization } = request;
  const call = { ...request, github };
  const code = /^\/app-manifests\/(\w+)\/conversions$/.exec(path)?.[1];
  if (code !== undefined && method === "POST") return convert(github, code);
  const [, name, id, rest] =
    /^\/(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))(.*)$/.exec(path) ?? [];
  if (rest === undefined) {
    github.credentials.requireApp(authorization);
    return found(route(OF_THE_APP, `${method} ${path}`))(call);
  }

  const isForApp = rest === "/installation";
  const holder = github.credentials[isForApp ? "requireApp" : "requireToken"](authorization);
  const repo = found(name ? github.find(name) : github.repositories.find((one) => one.id === +id));
  if (name && name.toLowerCase() !== repo.fullName.toLowerCase()) {
    const location = `${github.apiUrl}/repositories/${repo.id}${rest}${call.url.search}`;
    return { status: method === "GET" ? 301 : 307, headers: { location } };
  }
  if (isForApp) return ok({ ...found(repo.installation), suspended_at: null });
  if (!holder.sees(repo)) throw new Refusal(404, "Not Found");
  for (const [permission, routes] of Object.entries(OF_A_REPOSITORY)) {
    const answer = route(routes, `${method} ${rest}`);
    if (answer === undefined) continue;
    if (!may(holder, permission, method === "GET" ? "read" : "write"))
      throw new Refusal(403, "Resource not accessible by integration");
    return answer({ ...call, repo, by: holder.login });
  }
  throw new Refusal(404, "Not Found");
}

/** The GraphQL queries that are asked: of edits, of a branch's protection, and of the merge queue. */
export function answerGraphql(github, { authorization, body: { variables } }) {
  const holder = github.credentials.requireToken(authorization);
  if (variables.ids !== undefined) return ok(editsOf(github, variables.ids));
  const repo = github.find(`${variables.owner}/${variables.repo}`);
  if (variables.ref !== undefined) return ok(protectionOf(repo, holder, variables.ref));
  const pull = repo?.pulls.find(({ number }) => number === variables.number);
  const isSeen = pull && holder.sees(repo) && may(holder, "pull_requests", "read");
  const errors = isSeen ? github.graphqlErrors : [{ type: "NOT_FOUND", message: "No such thing" }];
  if (errors) return ok({ data: null, errors });
  const timelineItems = { nodes: [pull.removal ?? {}] };
  const pullRequest = { isInMergeQueue: pull.queued !== undefined, timelineItems };
  return ok({ data: { repository: { pullRequest } } });
}

function editsOf({ edits, editsError }, ids) {
  if (editsError || !ids.every((id) => typeof id === "string"))
    return { data: null, errors: [{ type: editsError, message: "It cannot be had" }] };
  const of = (id, kind) => ({
    nodes: edits.filter((one) => one.node === id && one.kind === kind).map(({ by }) => ({ by })),
  });
  return {
    data: { nodes: ids.map((id) => ({ edits: of(id, "edits"), renames: of(id, "renames") })) },
  };
}

function protectionOf(repo, holder, ref) {
  if (!repo || !holder.sees(repo) || !may(holder, "contents", "read"))
    return {
      data: { repository: null },
      errors: [{ type: "NOT_FOUND", message: "No such thing" }],
    };
  const branch = ref.replace("refs/heads/", "");
  const isProtected = repo.signaturesBy === "protection" && branch === repo.defaultBranch;
  const refUpdateRule = isProtected ? { requiresSignatures: true } : null;
  return { data: { repository: { ref: repo.tips.has(branch) ? { refUpdateRule } : null } } };
}

/** The HTML comes only when it is asked for, and only there is an upload's address signed. */
function rendered({ accept = "" }, text) {
  if (!accept.includes(".full")) return text;
  const html = marked(text.body ?? "").replace(
    /\/user-attachments\/assets\/\d+/g,
    "$&?v=1&amp;jwt=signed",
  );
  return { ...text, body_html: html };
}

function route(routes, asked) {
  for (const [pattern, answer] of Object.entries(routes)) {
    const match = new RegExp(`^${pattern.replaceAll("*", "([^/]+)")}$`).exec(asked);
    if (match) return (call) => answer(call, ...match.slice(1).map(decodeURIComponent));
  }
  return undefined;
}

function page({ github, url }, items) {
  const number = Number(url.searchParams.get("page") ?? 1);
  const end = number * github.pageSize;
  const next = new URL(url);
  next.searchParams.set("page", number + 1);
  const headers = end < items.length ? { link: `<${next}>; rel="next"` } : {};
  return { status: 200, headers, json: items.slice(end - github.pageSize, end) };
}

function convert(github, code) {
  const { manifest, owner } = found(github.manifests.get(code));
  github.manifests.delete(code);
  const { id, slug, pem, webhookSecret } = github.addApp({
    owner,
    to: manifest.hook_attributes.url,
    slug: manifest.name.toLowerCase().replace(/\W+/g, "-"),
    permissions: manifest.default_permissions,
    events: manifest.default_events,
  });
  const html_url = `${github.url}/github-apps/${slug}`;
  return ok(
    { id, slug, pem, html_url, webhook_secret: webhookSecret, owner: { login: owner } },
    201,
  );
}

function openPull({ repo, body: { head, base, title, body }, by }) {
  within(256, "Title", title);
  within(MAX_BODY, "Body", body);
  const missing = [head, base].find((branch) => !repo.tips.has(branch));
  if (missing !== undefined) throw invalid(`${missing} is no branch`);
  if (repo.pulls.some((one) => one.state === "open" && one.branch === head && one.base === base))
    throw invalid(`A pull request already exists for ${repo.owner}:${head}.`);
  if (repo.bare.commitsBetween(repo.tips.get(base), repo.tips.get(head)).length === 0)
    throw invalid(`No commits between ${base} and ${head}`);
  const pull = new Pull(repo, { title, body, by }, head, base);
  void pull.emit("opened", by);
  return ok({ ...pull.json(), mergeable: null }, 201);
}

function requireCommit(repo, sha) {
  if (repo.bare.run(["cat-file", "-e", sha], { allowed: [0, 1, 128] }).status !== 0)
    throw new Refusal(422, `No commit found for SHA: ${sha}`);
}

function listAttempts(call, { attempts }) {
  return page(
    call,
    attempts.map(({ listed }) => listed),
  );
}

function redeliver({ attempts, github }, id) {
  const { delivery } = found(attempts.find(({ listed }) => String(listed.id) === id));
  void github.post.dispatch(delivery);
  return ok({}, 202);
}
