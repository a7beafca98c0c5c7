import { Pipeline } from "./pipelines.ts";

const QUICK_ACTION = /^\/(close|merge|approve|label|assign|confidential|draft|lock)( .*)?$/gim;

class Thread {
  notes = [];
  state = "opened";

  constructor(project, list, { body, ...fields }) {
    const { gitlab } = project;
    Object.assign(this, { project, gitlab, id: gitlab.nextId(), ...fields });
    this.iid = list.push(this);
    this.body = this.interpret(body, this.by);
    this.updatedAt = gitlab.time();
  }

  get url() {
    return `${this.project.webUrl}/-/${this.collection}/${this.iid}`;
  }

  /** What people and Downbeat wrote. */
  get comments() {
    return this.notes.filter(({ system }) => !system);
  }

  /** Runs the quick actions, even in code, as older releases could, and leaves them out. */
  interpret(text, by) {
    const run = (line) => {
      this.project.quickActions.push([by, line]);
      return "";
    };
    return text?.replaceAll("\r", "").replace(QUICK_ACTION, run).trimEnd() ?? null;
  }

  /** A label or a note counts as an update at most once a minute. */
  touch() {
    const now = this.gitlab.time();
    if (Date.parse(now) - Date.parse(this.updatedAt) > 60_000) this.updatedAt = now;
  }

  addNote(body, by, more) {
    const { gitlab, id: noteable_id, iid: noteable_iid, type: noteable_type } = this;
    this.touch();
    const note = {
      ...{ id: gitlab.nextId(), type: null, body, author: gitlab.user(by) },
      ...{ created_at: gitlab.time(), updated_at: gitlab.time() },
      ...{ system: false, internal: false, imported: false, resolvable: false },
      ...{ noteable_id, noteable_iid, noteable_type, ...more },
    };
    this.notes.push(note);
    return note;
  }

  addSystemNote(body, by) {
    return this.addNote(body, by, { system: true });
  }

  /** With `path` and `line`, it is on a line of the diff. */
  write(body, { by = "alice", path, line = 1, ...more } = {}) {
    const position = { old_path: path, new_path: path, old_line: null, new_line: line };
    const onLine = path && { type: "DiffNote", position, resolvable: true, resolved: false };
    return this.addNote(this.interpret(body, by), by, { ...onLine, ...more });
  }

  async comment(body, options) {
    const note = this.write(body, options);
    await this.announce(note, "create");
    return note;
  }

  async editComment(note, body) {
    const { username } = note.author;
    Object.assign(note, { body: this.interpret(body, username), updated_at: this.gitlab.time() });
    await this.announce(note, "update");
  }

  announce({ body, author, created_at, updated_at, noteable_iid, imported, ...note }, action) {
    const { gitlab } = this;
    const times = {
      created_at: gitlab.hookTime(created_at),
      updated_at: gitlab.hookTime(updated_at),
    };
    return this.project.emit("note", author.username, {
      event_type: note.internal || this.confidential ? "confidential_note" : "note",
      object_attributes: { position: null, ...note, ...times, note: body, action },
      [this.kind]: this.hookAttributes(),
    });
  }

  emit(action, by, { changes = {}, attributes } = {}) {
    if (changes.labels) this.touch();
    else this.updatedAt = this.gitlab.time();
    return this.project.emit(this.kind, by, {
      event_type: this.confidential ? `confidential_${this.kind}` : this.kind,
      object_attributes: { ...this.hookAttributes(), ...attributes, action },
      labels: titled(this.labels ?? []),
      changes,
    });
  }

  edit({ body }, by = "alice") {
    const ticked = [...body.matchAll(/^- \[x\] (.+)$/gm)].find(([, item]) =>
      this.body?.includes(`- [ ] ${item}`),
    );
    this.body = this.interpret(body, by);
    const tick = ticked && `marked the checklist item **${ticked[1]}** as completed`;
    this.addSystemNote(tick ?? "changed the description", by);
    return this.emit("update", by);
  }

  close({ by = "alice" } = {}) {
    this.state = "closed";
    this.addSystemNote("closed", by);
    return this.emit("close", by);
  }

  hookAttributes() {
    const { id, iid, title, body: description, state, url } = this;
    const updated_at = this.gitlab.hookTime(this.updatedAt);
    return { id, iid, title, description, state, url, updated_at };
  }

  json() {
    const { id, iid, title, body: description, state, url: web_url, updatedAt: updated_at } = this;
    const more = { author: this.gitlab.user(this.by), imported: this.imported ?? false };
    return { id, iid, title, description, state, web_url, updated_at, ...more };
  }
}

function titled(labels) {
  return labels.map((title) => ({ title }));
}

export class Issue extends Thread {
  kind = "issue";
  type = "Issue";
  collection = "issues";
  labelEvents = [];

  constructor(project, { labels = [], confidential = false, ...fields }) {
    super(project, project.issues, { ...fields, confidential, labels: [] });
    for (const name of labels) this.addLabel(name, this.by);
  }

  addLabel(name, by) {
    const { gitlab } = this;
    this.labels.push(name);
    const event = { action: "add", label: { name }, created_at: gitlab.time() };
    this.labelEvents.push({ id: gitlab.nextId(), user: gitlab.user(by), ...event });
  }

  label(name, { by = "alice" } = {}) {
    const previous = titled(this.labels);
    this.addLabel(name, by);
    const labels = { previous, current: titled(this.labels) };
    return this.emit("update", by, { changes: { labels } });
  }

  /** Takes a label off, and puts it back. */
  relabel(name) {
    this.labels = this.labels.filter((one) => one !== name);
    return this.label(name);
  }

  hookAttributes() {
    return { ...super.hookAttributes(), confidential: this.confidential };
  }

  json() {
    return { ...super.json(), labels: this.labels, confidential: this.confidential };
  }
}

export class MergeRequest extends Thread {
  kind = "merge_request";
  type = "MergeRequest";
  collection = "merge_requests";
  commits = { merge_commit_sha: null, squash_commit_sha: null };
  versions = [];
  reviewers = [];
  isOnTrain = false;

  constructor(project, fields) {
    super(project, project.mergeRequests, { sourceProject: project.id, ...fields });
    this.addVersion();
  }

  get isDraft() {
    return /^(\[draft\]|\(draft\)|draft:)/i.test(this.title);
  }

  addVersion() {
    this.head = this.project.tips.get(this.branch);
    const created_at = this.gitlab.time();
    this.versions.unshift({ id: this.gitlab.nextId(), head_commit_sha: this.head, created_at });
  }

  /** A push is accepted, and takes it off the merge train. */
  follow(branch, by) {
    if (branch === this.branch || branch === this.base) this.conflicts = undefined;
    if (branch !== this.branch) return undefined;
    const oldrev = this.head;
    this.isOnTrain = false;
    this.addVersion();
    return this.emit("update", by, { attributes: { oldrev } });
  }

  /** Publishes the notes, and only then records the request for changes, whose note it gives. */
  async review({ body, comments = [], by = "alice" }) {
    const notes = comments.map(({ body, ...place }) => this.write(body, { ...place, by }));
    if (body) notes.push(this.write(body, { by }));
    const request = this.addSystemNote("requested changes", by);
    for (const note of notes) await this.announce(note, "create");
    const previous = this.reviewers;
    this.reviewers = [{ ...this.gitlab.user(by), state: "requested_changes" }];
    const isSame = JSON.stringify(previous) === JSON.stringify(this.reviewers);
    const changes = isSame ? {} : { reviewers: { previous, current: this.reviewers } };
    if (this.gitlab.announcesReviews) await this.emit("update", by, { changes });
    return request;
  }

  approve({ by = "alice" } = {}) {
    this.addSystemNote("approved this merge request", by);
    return this.emit("approved", by);
  }

  /** `on` is "head", or "merge" for merged results, or "train". */
  run(on, jobs) {
    const { project, head, iid } = this;
    const base = project.tips.get(this.base);
    // A train that fast-forwards tests the commits rebased.
    const how = on === "train" ? "rebase" : "merge";
    const sha = on === "head" ? head : project.bare.merge(base, head, how, "Merge");
    const ref = `refs/merge-requests/${iid}/${on}`;
    const fields = { ref, sha, source: "merge_request_event", request: this };
    const pipeline = new Pipeline(project, fields, jobs);
    if (on === "train") this.isOnTrain = pipeline.status !== "failed";
    return pipeline.emit();
  }

  /** Its own pipelines come first, and then its branch's, each with the newest first. */
  get pipelines() {
    const all = this.project.pipelines.toReversed();
    const ofBranch = all.filter(
      ({ ref, source }) => ref === this.branch && source !== "parent_pipeline",
    );
    return [...all.filter(({ request }) => request === this), ...ofBranch];
  }

  /** `how` is "merge", "squash" (with a merge commit), "ff", "ff-squash" or "rebase", as by a train. */
  async merge(how = "merge", { by = "alice" } = {}) {
    const { project, head, title, commits } = this;
    const { bare } = project;
    const base = project.tips.get(this.base);
    let tip = how === "rebase" ? bare.merge(base, head, "rebase") : head;
    if (how.endsWith("squash"))
      tip = commits.squash_commit_sha = bare.merge(base, head, "squash", title);
    if (["merge", "squash"].includes(how))
      tip = commits.merge_commit_sha = bare.merge(base, tip, "merge", `Merge\n\n${title}`);
    this.state = "merged";
    await project.move(this.base, tip, { by });
    for (const [, iid] of (this.body ?? "").matchAll(/\b(?:closes|fixes) #(\d+)/gi))
      await project.issues[iid - 1].close({ by });
    await this.emit("merge", by);
  }

  hookAttributes() {
    const { branch: source_branch, base: target_branch, sourceProject: source_project_id } = this;
    const more = { source_project_id, last_commit: { id: this.head } };
    return { ...super.hookAttributes(), source_branch, target_branch, ...more };
  }

  /** Reading it starts the check for conflicts, whose result the next reading has. */
  json({ checks = false } = {}) {
    const { conflicts, project, head } = this;
    if (checks && conflicts === undefined)
      this.conflicts = project.bare.mergedTree(project.tips.get(this.base), head) === undefined;
    const known = conflicts ? "cannot_be_merged" : "can_be_merged";
    return {
      ...{ ...super.json(), ...this.commits, sha: head, draft: this.isDraft },
      ...{ source_branch: this.branch, target_branch: this.base },
      ...{ source_project_id: this.sourceProject, target_project_id: project.id },
      merge_status: conflicts === undefined ? "checking" : known,
      // It names only the first obstacle.
      detailed_merge_status: conflicts === undefined ? "checking" : "not_approved",
      has_conflicts: conflicts === true,
    };
  }
}
