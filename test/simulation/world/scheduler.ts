import { setImmediate as nextTurn } from "node:timers/promises";

/** Runs one thing at a time, in the order of a virtual clock, so that a seed fixes the whole run. */
export class Scheduler {
  now = Date.UTC(2027, 0, 4);
  /** Latest first. */
  agenda = [];

  after(ms, action) {
    const entry = { at: this.now + Math.max(0, Math.round(ms)), action };
    let place = this.agenda.length;
    while (place > 0 && this.agenda[place - 1].at <= entry.at) place--;
    this.agenda.splice(place, 0, entry);
    return entry;
  }

  sleep(ms) {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  async runUntil(isOver) {
    await nextTurn();
    while (!isOver()) {
      const { at, action } = this.agenda.pop();
      if (action === undefined) continue;
      this.now = at;
      action();
      // Every promise that it settled has had its turn by then.
      await nextTurn();
    }
  }

  /** For the code that has no ports: a runner's lease and its retries, and the gateway's watchdog. */
  replaceGlobals(random) {
    globalThis.setTimeout = (action, ms) => this.after(ms, action);
    globalThis.clearTimeout = (entry) => {
      if (entry) entry.action = undefined;
    };
    Date.now = () => this.now;
    performance.now = () => this.now;
    Math.random = () => random.fraction();
  }
}
