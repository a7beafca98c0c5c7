import { randomUUID } from "node:crypto";
import { ServiceError } from "../../shared/kernel/core/connector.ts";
import { receiveHook } from "../../shared/kernel/threads/receive.ts";

const US = "downbeat";

/** A tracker that is no forge, with tickets such as ENG-1 and a markup of its own. */
export class MemoryTracker {
  tickets = new Map();
  uploads = new Map();
  settings = { operators: ["alice@example.com"], repos: {} };
  /** What the next calls throw, while it is set. */
  trouble;

  connector = {
    name: "memory",
    title: "The memory tracker",
    settings: () => this.settings,
    open: async () => this.tracker,
  };

  tracker = {
    account: async (person) => (person === "mallory" ? {} : { email: `${person}@example.com` }),
    isPrivate: async () => false,
    commandIn: (comment) => /^\/downbeat\b(.*)/ms.exec(comment)?.[1].trim(),
    statusText: ({ goal }) =>
      [`${goal.id} is ${goal.status}`, goal.pullRequest?.url, plain(goal.reason ?? goal.summary)]
        .filter(Boolean)
        .join("\n"),
    ticket: async (id) => {
      const { comments: _, milestones: __, ...ticket } = this.find(id);
      return { ...ticket, pictures: [] };
    },
    comments: async (id) =>
      this.find(id)
        .comments.filter(({ author }) => author !== US)
        .map((comment) => ({ ...comment, pictures: [] })),
    showStatus: async (id, { goal, text }) =>
      Object.assign(this.ours(id, `status ${goal}`), { body: text }).id,
    showReply: async (id, { key, reason, choices = [] }) => {
      const commands = choices.map(({ command }) => command);
      this.ours(id, `reply ${key}`).body ??= plain([reason, ...commands].join("\n"));
    },
    showMilestone: async (id, milestone) => {
      this.find(id).milestones.set(milestone.key, milestone);
    },
    download: async ({ url }) => this.uploads.get(url) ?? Promise.reject(new Error("it is gone")),
  };

  open({ title = "Add a cart", body = "", by = "alice", places = ["ENG"] } = {}) {
    const id = `ENG-${this.tickets.size + 1}`;
    const url = `https://tracker.invalid/${id}`;
    const ticket = { title, body, url, author: by, isOpen: true, isAssigned: false, comments: [] };
    this.tickets.set(id, { ...ticket, places, milestones: new Map() });
    return id;
  }

  /** What its webhook's function would record. */
  async deliver(org, signal) {
    const id = randomUUID();
    const arrival = { service: "memory", id, identity: id, event: signal.kind };
    const at = org.ports.clock.now();
    await receiveHook(org.ports, { ...arrival, signal: { sender: "alice", at, ...signal } });
    await org.deliver();
    return await org.reasonOf(id);
  }

  find(id) {
    if (this.trouble) throw this.trouble;
    if (!this.tickets.has(id)) throw new ServiceError(`There is no ${id}.`, { isLasting: true });
    return this.tickets.get(id);
  }

  ours(id, key) {
    const { comments } = this.find(id);
    const known = comments.find((one) => one.key === key);
    return known ?? comments[comments.push({ id: randomUUID(), author: US, key }) - 1];
  }
}

function plain(text) {
  return text?.replaceAll("@", "(at)");
}
