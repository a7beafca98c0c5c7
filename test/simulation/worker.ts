import { simulate } from "./simulate.ts";

// A process of its own, since a run replaces the clock and the timers. It is sent one seed at a time.
process.on("message", async ({ seed, traces }) => {
  process.send(await simulate(seed, traces ? console.log : undefined));
});
