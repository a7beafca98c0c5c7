import { expect, test } from "vitest";
import { range, runSeeds } from "./launch.js";
import { PLANTED } from "./planted.js";

/**
 * For each bug that seed 1 does not catch, the seed to try first. A change to the product gives a
 * seed another run. The search then goes on through the rest, and prints the seed to put here.
 */
const CAUGHT_AT = {
  // Only one seed in several thousand catches this, so its search may need a wider range.
  "a reply is dropped while its goal is being made": 6521,
  "an outsider's thread is trusted": 29,
  "a firing's goal has a commit of its own": 5,
  "a collected goal can be retried": 7,
  "gc takes any branch for merged": 12,
  "a lease never runs out": 43,
  "a lost standby is its task's fault": 61,
  "a push goes without its fence": 63,
  "a successor leaves the fence standing": 63,
  "a goal is published with no look at its base": 2,
  "a successor forgets the recorded push": 92,
  "any runner with a standby's token is answered": 106,
  "the judge can pass a red hidden check": 17,
  "a goal's only task is spared the goal's scenarios": 51,
  "a goal takes the verdict on another tree": 246,
  "work lands with a message unread": 48,
  "a message reaches its task's siblings": 11,
  "no epoch check": 2,
  "any runner may repeat a claim": 13,
  "a beat draws without a look at the caps above it": 3,
  "a call in flight is free when its beat ends": 4,
  "a manager's gate does not hold back its tasks": 16,
};

test.each(Object.entries(PLANTED))(
  "the simulator catches it when %s",
  { timeout: 600_000 },
  async (name, bug) => {
    const isCaught = ({ failure }) => failure?.invariant === bug.breaks;
    const seeds = new Set([CAUGHT_AT[name] ?? 1, ...range(1, 3000)]);
    const runs = await runSeeds(seeds, { bug, until: isCaught });

    expect(runs.map(({ failure }) => failure?.invariant)).toContain(bug.breaks);
    if (runs.length > 1) console.info(`"${name}": ${runs.find(isCaught).seed},`);
  },
);
