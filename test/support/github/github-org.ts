import { expect, onTestFinished } from "vitest";
import { createWebhook } from "../../../functions/webhook/app.ts";
import { httpsGitHost } from "../../../shared/git/https-host.ts";
import { ran, TestOrg } from "../test-org.ts";
import { startGitHub } from "./stand-in.ts";

/** An org whose App is installed on acme/shop. With `plain`, a token and a webhook serve it. */
export async function gitHubOrg({ github: own, ...settings } = {}, { plain = false } = {}) {
  const org = new GitHubOrg();
  const { api, ports } = org;
  const github = await startGitHub({ clock: ports.clock });
  const repo = github.addRepository("acme/shop");
  const to = org.webhookApp.fetch;
  const app = plain ? undefined : github.addApp({ to });
  const secret = app?.webhookSecret ?? "a shared secret";
  await ports.secrets.put("HOOK", secret);
  await ports.secrets.put("ACCESS", app?.pem ?? github.addToken());
  const access = plain
    ? { token: "ref:secret/ACCESS" }
    : { privateKey: "ref:secret/ACCESS", appId: app.id, account: "acme" };
  const connection = { apiUrl: github.apiUrl, webhookSecret: "ref:secret/HOOK", ...access, ...own };
  Object.assign(org, { github, repo, webhook: app?.webhook });
  onTestFinished(() => expect([...org.errors, ...github.errors]).toEqual([]));

  await api.foundOrg({});
  await api.patchConfig({ body: { ...settings, github: connection } });
  if (plain) {
    await api.registerRepo({ body: { name: "shop", url: repo.url } });
    org.webhook = await repo.addWebhook({ to, secret });
  } else {
    await repo.install();
  }
  await org.deliver();
  return org;
}

/** Its runners land real commits on the stand-in. */
export class GitHubOrg extends TestOrg {
  webhookApp = createWebhook({ ports: this.ports, onError: (error) => this.errors.push(error) });

  constructor() {
    super();
    this.ports.git = httpsGitHost;
  }

  async deliver() {
    const { queue, clock } = this.ports;
    do {
      await super.deliver();
      await this.github.post.settled();
    } while (queue.messages.some(({ dueAt }) => dueAt <= clock.now()));
  }

  /** Lets time pass, with each message at its own time. */
  async elapse(seconds) {
    const { queue, clock } = this.ports;
    const end = clock.now() + seconds * 1000;
    await this.deliver();
    while (clock.now() < end) {
      clock.advance(Math.min(end, ...queue.messages.map(({ dueAt }) => dueAt)) - clock.now());
      await this.deliver();
    }
  }

  /** Waits for what a person does, and for all that follows. Gives the latest delivery's reason. */
  async after(action) {
    await action;
    const { id } = this.github.post.all.findLast(({ payload }) => !isOurDoing(payload));
    await this.deliver();
    return await this.reasonOf(id);
  }

  async reasonOf(delivery) {
    return (await this.list("listHooks", { limit: 100 })).find(({ id }) => id === delivery)?.reason;
  }

  async goals() {
    return (await this.list("listGoals")).map(({ id }) => id);
  }

  /** Opens an issue and labels it. */
  async labelled(fields, labeller) {
    const issue = await this.repo.openIssue(fields);
    const reason = await this.after(issue.label("downbeat", labeller));
    return { issue, goal: /^It started goal (\w+)/.exec(reason)?.[1] };
  }

  /** A goal whose pull request is open, and known to merge. */
  async proposed(fields) {
    const { issue, goal } = await this.labelled(fields);
    await this.passAll();
    await this.elapse(15);
    return { issue, goal, pull: this.repo.pulls.at(-1) };
  }

  /** A goal's repairs, in full. */
  async repairs(goal) {
    const { tasks } = await this.task(goal);
    const repairs = tasks.filter(({ label }) => ["review", "checks", "merge"].includes(label));
    return await Promise.all(repairs.map(({ id }) => this.task(id)));
  }

  /** The API's calls that change something, from the nth call on. */
  writes(from = 0) {
    return this.github.requests
      .slice(from)
      .filter(({ method, path }) => method !== "GET" && !/\/(access_tokens|graphql)$/.test(path));
  }

  async claim(kind, task) {
    const runner = await super.claim(kind, task);
    const { job } = runner;
    if (kind === "land") runner.land = () => this.land(runner);
    if (kind === "baseline" && job.detect) {
      const detected = { kind: "detected", commands: { test: "npm test" }, hosts: [] };
      runner.succeed = () => runner.report(detected);
    }
    return runner;
  }

  async land(runner) {
    const { repo } = this;
    const { target, publish, tip, changes } = runner.job;
    const branch = /^refs\/heads\/(.+)$/.exec(publish ?? target)?.[1];
    const onto = tip ?? repo.tips.get(branch);
    let head = onto;
    const landed = changes.map(({ task, commit, keeps, message }) => {
      const isKept = keeps === commit;
      const files = { "work.txt": task, ...(keeps && !isKept && this.resolution) };
      head = isKept ? commit : repo.bare.commit(head, files, { message, merges: keeps });
      return { task, commit: head };
    });
    const runs = runner.claim.assignment.suite.map(({ name }) => ran(name));
    await runner.api.recordLanding({
      body: { head, tree: head, onto, changes: landed, proof: { runs } },
    });
    if (branch) await repo.move(branch, head, { by: this.github.app ? "downbeat[bot]" : "robot" });
    await runner.report({ kind: "landed", commit: head, bounces: [] });
  }
}

function isOurDoing({ sender }) {
  return ["downbeat[bot]", "robot"].includes(sender?.login);
}
