export function userOf(login) {
  if (login === null) return null;
  return { id: 100 + login.length, login, type: login.endsWith("[bot]") ? "Bot" : "User" };
}

export class Issue {
  state = "open";
  labels = [];
  /** As the API gives them. */
  comments = [];

  constructor(repository, { title, body, by }) {
    const { github } = repository;
    Object.assign(this, { repository, github, title, body, user: userOf(by) });
    this.id = github.nextId();
    this.number = repository.threads.push(this);
    this.updatedAt = github.time();
  }

  get url() {
    return `${this.github.url}/${this.repository.fullName}/issues/${this.number}`;
  }

  asIssue() {
    const { id, number, title, body, state, user, url: html_url, updatedAt: updated_at } = this;
    const labels = this.labels.map((name) => ({ name }));
    return {
      id,
      node_id: `N${id}`,
      number,
      title,
      body,
      state,
      user,
      labels,
      html_url,
      updated_at,
    };
  }

  emit(action, by, more) {
    this.updatedAt = this.github.time();
    return this.repository.emit("issues", by, { action, issue: this.asIssue(), ...more });
  }

  label(name, { by = "alice" } = {}) {
    this.labels = [...new Set([...this.labels, name])];
    return this.emit("labeled", by, { label: { name } });
  }

  unlabel(name, { by = "alice" } = {}) {
    this.labels = this.labels.filter((one) => one !== name);
    return this.emit("unlabeled", by, { label: { name } });
  }

  async comment(body, { by = "alice" } = {}) {
    const [id, created_at] = [this.github.nextId(), this.github.time()];
    const comment = {
      ...{ id, node_id: `N${id}`, body, user: userOf(by), created_at, updated_at: created_at },
      // Which is no permission.
      author_association: "MEMBER",
    };
    this.comments.push(comment);
    await this.tellOfComment("created", comment, by);
    return comment;
  }

  editComment(comment, body, { by = "alice" } = {}) {
    Object.assign(comment, { body, updated_at: this.github.time() });
    this.noteEdit(comment, "edits", by);
    return this.tellOfComment("edited", comment, by);
  }

  deleteComment(comment, { by = "alice" } = {}) {
    this.comments = this.comments.filter((one) => one !== comment);
    return this.tellOfComment("deleted", comment, by);
  }

  tellOfComment(action, comment, by) {
    this.updatedAt = this.github.time();
    return this.repository.emit("issue_comment", by, { action, issue: this.asIssue(), comment });
  }

  edit(changes, { by = "alice" } = {}) {
    Object.assign(this, changes);
    if ("body" in changes) this.noteEdit(this, "edits", by);
    if ("title" in changes) this.noteEdit(this, "renames", by);
    return this.emit("edited", by);
  }

  noteEdit({ id }, kind, by) {
    this.github.edits.push({ node: `N${id}`, kind, by: by && { __typename: userOf(by).type } });
  }

  close({ by = "alice" } = {}) {
    this.state = "closed";
    return this.emit("closed", by);
  }

  reopen({ by = "alice" } = {}) {
    this.state = "open";
    return this.emit("reopened", by);
  }
}

export class Pull extends Issue {
  reviews = [];

  constructor(repository, fields, branch, base) {
    super(repository, fields);
    Object.assign(this, { branch, base, head: repository.tips.get(branch) });
  }

  get url() {
    return super.url.replace(/issues(\/\d+)$/, "pull$1");
  }

  asIssue() {
    return { ...super.asIssue(), pull_request: { html_url: this.url } };
  }

  json() {
    return {
      ...super.asIssue(),
      head: { ref: this.branch, sha: this.head },
      base: { ref: this.base, sha: this.repository.tips.get(this.base) },
      merged: this.mergeCommit !== undefined,
      // Before the merge, GitHub names a trial commit here.
      merge_commit_sha: this.mergeCommit ?? "7".repeat(40),
    };
  }

  /** Null the first time that it is asked of these commits. */
  mergeable() {
    if (this.state !== "open") return null;
    const base = this.repository.tips.get(this.base);
    if (this.trial?.of !== base + this.head) {
      this.trial = { of: base + this.head };
      return null;
    }
    this.trial.isClean ??= this.repository.bare.mergedTree(base, this.head) !== undefined;
    return this.trial.isClean;
  }

  emit(action, by, more) {
    return this.repository.emit("pull_request", by, { action, pull_request: this.json(), ...more });
  }

  async follow(branch, by) {
    if (branch !== this.branch) return;
    if (!this.repository.tips.has(branch)) return await this.close({ by });
    this.head = this.repository.tips.get(branch);
    this.removal = undefined;
    await this.emit("synchronize", by);
  }

  /** `queued` is then the commit that the merge queue tests. */
  enqueue({ by = "alice" } = {}) {
    const { bare, tips } = this.repository;
    this.queued = bare.merge(tips.get(this.base), this.head, "squash", this.title);
    this.removal = undefined;
    return this.emit("enqueued", by);
  }

  dequeue(reason = "manual", { by = "alice" } = {}) {
    this.removal = { reason, beforeCommit: { oid: this.queued } };
    this.queued = undefined;
    return this.emit("dequeued", by);
  }

  reopen(options) {
    this.head = this.repository.tips.get(this.branch);
    return super.reopen(options);
  }

  /** `comments` are `{ path, line, body }`. The other states are COMMENTED and APPROVED. */
  async review({ state = "CHANGES_REQUESTED", body = null, comments = [], by = "alice" } = {}) {
    const { github, repository } = this;
    const [id, user, time] = [github.nextId(), userOf(by), github.time()];
    const remarks = comments.map((comment) => ({
      ...{ id: github.nextId(), pull_request_review_id: id, user, created_at: time },
      ...{ line: 1, diff_hunk: "@@ -0,0 +1 @@\n+the line", ...comment },
    }));
    const review = { id, state, body, user, submitted_at: time, commit_id: this.head };
    for (const text of [review, ...remarks]) text.node_id = `N${text.id}`;
    const kept = { review, remarks };
    this.reviews.push(kept);
    const pull_request = this.json();
    await repository.emit("pull_request_review", by, {
      ...{ action: "submitted", pull_request },
      review: { ...review, state: state.toLowerCase() },
    });
    for (const comment of remarks) {
      const payload = { action: "created", pull_request, comment };
      await repository.emit("pull_request_review_comment", by, payload);
    }
    return review;
  }

  /** `how` is merge, squash or rebase. Gives the base's new tip. */
  async merge(how = "merge", { by = "alice" } = {}) {
    const { repository, base, head } = this;
    if (
      repository.signaturesBy &&
      repository.bare.unsigned(repository.tips.get(base), head).length > 0
    )
      throw new Error("Merging is blocked: commits must have verified signatures.");
    const message = `${this.title} (#${this.number})`;
    this.mergeCommit = repository.bare.merge(repository.tips.get(base), head, how, message);
    this.state = "closed";
    await repository.move(base, this.mergeCommit, { by });
    await this.emit("closed", by);
    const closes = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)/gi;
    for (const [, number] of (this.body ?? "").matchAll(closes))
      await repository.threads[number - 1]?.close({ by });
    return this.mergeCommit;
  }
}
