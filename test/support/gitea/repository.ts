import { join } from "node:path";
import { startGitea } from "../gitea.ts";
import { Bare } from "../github/bare.ts";
import { until } from "../project.ts";
import { tempDir } from "../temp.ts";

export const SCOPES = ["write:repository", "write:issue", "read:organization"];

/**
 * Gitea under a sub-path, with the organization acme. Alice and the robot, whose token Downbeat
 * gets, are in a team that writes its repositories. Mallory is in none.
 */
export async function startAcme() {
  const gitea = await startGitea({ subPath: "/git" });
  for (const name of ["alice", "mallory", "robot"]) await gitea.addUser(name);
  await gitea.json("orgs", { username: "acme" });
  let count = 0;
  const acme = {
    ...gitea,
    token: await gitea.addToken("robot", SCOPES),
    async addTeam(name, access, members, more = {}) {
      const units = ["code", "issues", "pulls", "actions"].map((unit) => [`repo.${unit}`, access]);
      const team = { name, units_map: Object.fromEntries(units), ...more };
      const { id } = await gitea.json("orgs/acme/teams", team);
      for (const member of members) await acme.put(`teams/${id}/members/${member}`);
      return id;
    },
    put: (path, body = {}) => gitea.json(path, body, { method: "PUT" }),
    /** A private one that Mallory may read, with one commit on `main` unless it is `empty`. */
    async addRepository({ empty = false, branch = "main" } = {}) {
      const name = `shop${++count}`;
      const options = { name, private: true, auto_init: !empty, default_branch: branch };
      await gitea.json("orgs/acme/repos", options);
      await acme.put(`repos/acme/${name}/collaborators/mallory`, { permission: "read" });
      return new Repository(acme, name);
    },
  };
  await acme.addTeam("writers", "write", ["alice", "robot"], { includes_all_repositories: true });
  return acme;
}

/** What people do in one repository. By default it is Alice who does it. */
class Repository {
  constructor(gitea, name) {
    this.gitea = gitea;
    this.name = name;
  }

  get url() {
    return `${this.gitea.url}/acme/${this.name}.git`;
  }

  api(path, body, { by = "alice", method } = {}) {
    return this.gitea.json(`repos/acme/${this.name}${path && "/"}${path}`, body, { by, method });
  }

  administer(path, body, method) {
    return this.api(path, body, { by: this.gitea.credential.username, method });
  }

  addWebhook(url, secret, events, content_type = "json") {
    const config = { url, secret, content_type };
    return this.administer("hooks", { type: "gitea", active: true, events, config });
  }

  async openIssue({ title = "Add a cart", body = "With a total.", by } = {}) {
    return (await this.api("issues", { title, body }, { by })).number;
  }

  async label(number, name = "downbeat", by = undefined) {
    this.labels ??= new Map();
    if (!this.labels.has(name))
      this.labels.set(name, (await this.api("labels", { name, color: "#000000" })).id);
    await this.api(`issues/${number}/labels`, { labels: [this.labels.get(name)] }, { by });
  }

  comment(number, body, by) {
    return this.api(`issues/${number}/comments`, { body }, { by });
  }

  async comments(number) {
    return (await this.api(`issues/${number}/comments`)).map(({ body }) => body);
  }

  attach(path, name, content) {
    const form = new FormData();
    form.set("attachment", new Blob([content]), name);
    return this.api(`${path}/assets`, form);
  }

  edit(number, fields) {
    return this.api(`issues/${number}`, fields, { method: "PATCH" });
  }

  review(number, { event = "REQUEST_CHANGES", body, remarks = [], by }) {
    const comments = remarks.map((remark) => ({ new_position: 1, ...remark }));
    return this.api(`pulls/${number}/reviews`, { event, body, comments }, { by });
  }

  check(commit, context, state, description = "") {
    return this.api(`statuses/${commit}`, { context, state, description });
  }

  protect(branch, patterns) {
    const checks = { enable_status_check: true, status_check_contexts: patterns };
    return this.administer("branch_protections", { rule_name: branch, ...checks });
  }

  /** Gitea refuses a merge while it checks the pull request. */
  merge(number, how, more = {}) {
    const tryIt = () =>
      this.api(`pulls/${number}/merge`, { Do: how, ...more }).then(
        () => true,
        (error) => (error.message.includes("try again later") ? false : Promise.reject(error)),
      );
    return until(tryIt, { interval: 100 });
  }

  async tip(branch) {
    return (await this.api(`branches/${branch}`)).commit.id;
  }

  /** A clone that has these commits. */
  clone(...commits) {
    this.bare ??= new Bare(join(tempDir(), "clone.git"), "main");
    const lacks = (commit) =>
      this.bare.run(["cat-file", "-e", commit], { allowed: [0, 1] }).status !== 0;
    if (commits.filter(Boolean).some(lacks))
      this.bare.git("fetch", "--quiet", this.remote("alice"), "+refs/heads/*:refs/remotes/o/*");
    return this.bare;
  }

  remote(by) {
    return this.url.replace("//", `//${by}:${this.gitea.credential.password}@`);
  }

  /** Gitea's API knows of a push a moment after git has ended. */
  async move(branch, commit, by = "alice") {
    this.clone().git(
      "push",
      "--quiet",
      "--force",
      this.remote(by),
      `${commit}:refs/heads/${branch}`,
    );
    await until(async () => (await this.tip(branch).catch(() => undefined)) === commit);
    return commit;
  }

  /** A new branch starts from `main`. */
  async push(branch, files) {
    const parent = await this.tip(branch).catch(() => this.tip("main"));
    return await this.move(branch, this.clone(parent).commit(parent, files));
  }
}
