import { simulate } from "./simulate.ts";

// A process of its own, since a run replaces the clock and the timers. It is sent batches of seeds.
process.on("message", async ({ seeds, traces }) => {
  const runs = [];
  for (const seed of seeds) runs.push(await simulate(seed, traces ? console.log : undefined));
  process.send(runs);
});
