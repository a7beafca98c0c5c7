import { baseline } from "../../../runner-image/beats/baseline.ts";
import { land } from "../../../runner-image/beats/land.ts";
import { save } from "../../../runner-image/beats/own-ref.ts";
import { startingPoint } from "../../../runner-image/beats/starting-point.ts";
import { testCommit } from "../../../runner-image/beats/suite.ts";
import { isGreen } from "../../../shared/protocol/suite.ts";
import { culpritsIn, edit, integrate, judge, plan, think } from "./agents.ts";

/** `land`, a work beat's start and a baseline's merge are the product's own. The rest are played. */
export const BEATS = {
  land,

  async baseline(context, job) {
    if (job.merge.length > 0) return await baseline(context, job);
    await context.remote.fetch(job.commit);
    return { outcome: { kind: "measured", runs: await testCommit(context, job.commit) } };
  },

  plan: (context, job) =>
    askAgent(context, () => ({ kind: "planned", result: plan(context.world, job.agent.facts) })),
  integrate: (context, job) =>
    askAgent(context, () => ({
      kind: "integrated",
      result: integrate(context.world, job.agent.facts),
    })),
  learn: (context) => askAgent(context, () => ({ kind: "learned", result: { edits: [] } })),

  async work(context, job) {
    const { world, assignment } = context;
    const { git, random } = world;
    const { start } = await startingPoint(context, job);
    const [thought] = await Promise.allSettled([think(context)]);
    // However the agent ended, its edits are pushed first.
    const files = edit(world, assignment.beat, git.filesOf(start));
    const commit = git.commit(git.tree(files), [start], "Unverified work");
    await save(context, commit);
    if (thought.status === "rejected") throw thought.reason;
    const diff = "a diff";
    if (thought.value !== undefined) return { outcome: thought.value, diff };
    const result = { summary: "Do the task", needsHuman: random.chance(0.04) };
    return { outcome: { kind: "worked", result, base: job.tip, commit, unresolved: [] }, diff };
  },

  async verify(context, { base, commit, scenarios, agent, integrity }) {
    const { world, remote, assignment } = context;
    await remote.fetch(commit);
    const runs = await testCommit(context, commit);
    const found = {
      kind: "verified",
      commit,
      runs,
      checks: [],
      flags: integrity && [],
      size: { lines: 1, sensitive: [] },
    };
    if (!runs.every(isGreen)) return { outcome: found };
    const checks = scenarios.map(({ id }) => ({
      ...runs[0],
      name: id,
      exitCode: world.random.chance(0.2) ? 1 : 0,
    }));
    return await askAgent(context, () => {
      const result = agent && judge(world);
      if (checks.every(isGreen) && (result?.pass ?? true)) {
        const terms = {
          scenarios: scenarios.map(({ id }) => id),
          isGoal: agent?.facts.isWholeGoal,
        };
        world.truth.passes.push({ beat: assignment.beat, base, commit, ...terms });
      }
      return { ...found, checks, result };
    });
  },
};

async function askAgent(context, answer) {
  return { outcome: (await think(context)) ?? answer() };
}

/** The tests pass unless the tree has a culprit. */
export function sandboxFor({ world, name, hasVerified }) {
  let commit;
  return {
    volume: {
      paths: {},
      clear: async () => undefined,
      async checkOut(_, wanted) {
        commit = wanted;
      },
    },
    useTools: () => undefined,
    async run() {
      if (hasVerified) world.fail("no test runs where hidden scenarios were", `${name} ran one`);
      await world.sleep(world.random.between(100, 5000));
      const passes = culpritsIn(world.git.filesOf(commit)).length === 0;
      if (passes) world.truth.greenTrees.add(world.git.treeOf(commit));
      return { exitCode: passes ? 0 : 1, timedOut: false, seconds: 1, output: "" };
    },
  };
}
