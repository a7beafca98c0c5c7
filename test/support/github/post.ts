import { createHmac, randomUUID } from "node:crypto";

/** An App gets these without asking. */
const ALWAYS = ["ping", "installation", "installation_repositories"];

/** All deliveries, on their way. Each is `{ id, event, payload, send() }`: `send` repeats it. */
export class Post {
  all = [];
  held = [];
  /** Answers "hold", "drop" (it is logged as failed) or nothing, for each delivery. */
  fate = () => undefined;
  line = Promise.resolve();

  hold() {
    this.fate = () => "hold";
  }

  drop() {
    this.fate = () => "drop";
  }

  /** Sends what was held, in the order that `arrange` gives, and holds and drops no more. */
  async release(arrange = (held) => held) {
    this.fate = () => undefined;
    for (const delivery of arrange(this.held.splice(0))) await delivery.send();
  }

  async settled() {
    for (let last; last !== this.line; await last) last = this.line;
  }

  /** The latest of an event, such as `issues.labeled`. */
  last(name) {
    return this.all.findLast(({ event, payload }) =>
      [event, `${event}.${payload.action}`].includes(name),
    );
  }

  dispatch(delivery) {
    const fate = this.fate(delivery);
    if (fate === "hold") this.held.push(delivery);
    else if (fate === "drop") delivery.log(502);
    else this.line = this.line.then(() => delivery.send());
    return this.line;
  }
}

/** The App's webhook or a repository's. Set `form` to have it send forms. */
export class Webhook {
  /** Newest first. */
  attempts = [];

  constructor(github, options) {
    Object.assign(this, { github, id: github.nextId(), ...options });
  }

  async send(event, payload) {
    if (this.events && ![...this.events, ...ALWAYS].includes(event)) return;
    const delivery = { id: randomUUID(), event, payload: structuredClone(payload) };
    delivery.log = (status) => this.log(delivery, status);
    delivery.send = (changes) => this.attempt({ ...delivery, ...changes });
    this.github.post.all.push(delivery);
    await this.github.post.dispatch(delivery);
  }

  request({ id = randomUUID(), event, payload, secret = this.secret, form = this.form }) {
    const json = typeof payload === "string" ? payload : JSON.stringify(payload);
    const body = form ? String(new URLSearchParams({ payload: json })) : json;
    const headers = {
      "content-type": form ? "application/x-www-form-urlencoded" : "application/json",
      "x-github-event": event,
      "x-github-delivery": id,
      "x-github-hook-id": String(this.id),
      "x-github-hook-installation-target-type": this.target,
      "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
    };
    const url = typeof this.to === "string" ? this.to : "http://127.0.0.1/webhooks/github";
    return new Request(url, { method: "POST", headers, body });
  }

  /** Gives the status, which is 0 if there was no answer. */
  async attempt(delivery) {
    let status = 0;
    try {
      const send = typeof this.to === "string" ? fetch : this.to;
      const response = await send(this.request(delivery));
      await response.arrayBuffer();
      status = response.status;
    } catch {
      // GitHub only logs it.
    }
    this.log(delivery, status);
    return status;
  }

  log(delivery, status_code) {
    const listed = {
      id: 3_800_000_000_000_000_000n + BigInt(this.github.nextId()),
      guid: delivery.id,
      delivered_at: this.github.time(),
      redelivery: this.attempts.some(({ listed }) => listed.guid === delivery.id),
      event: delivery.event,
      status_code,
    };
    this.attempts.unshift({ listed, delivery });
  }
}
