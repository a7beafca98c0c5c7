import { spend } from "./money.ts";
import { APPROVAL, planned, ran, testOrg } from "./test-org.ts";

/** An org with cases whose goals are "Case 0", "Case 1" and so on, each for one engineer. */
export async function orgWithCases(count, settings = {}) {
  const org = await testOrg(settings);
  org.ports.git.resolve = async (_, revision) =>
    org.gone?.includes(revision) || revision?.startsWith("refs/")
      ? undefined
      : (revision ?? baseOf(0));
  for (let at = 0; at < count; at++) {
    const check = { commands: [`scorer-canary-${at}`] };
    await org.call("addCase", undefined, {
      intent: `Case ${at} heldback-canary`,
      base: baseOf(at),
      assignee: "dev",
      check,
    });
  }
  return org;
}

export const baseOf = (at) => String(at).padStart(40, "a");

export async function addVersion(org, change, parent = undefined) {
  const body = { rationale: "A test", parent, ...change };
  return (await org.call("addVersion", undefined, body)).version;
}

export async function withLine(org, page, line) {
  const { pages } = await org.api.getVersion({ params: { id: "v1" } });
  return { pages: { [page]: `${pages[page]}\n${line}` } };
}

/**
 * Plays every beat as agents would whose work depends on their briefs. `isRight` is given a work
 * beat's instructions and its case's number, and `approves` a judge's and whether the work is right.
 * Each other key plays the beats of that kind. Gives every claim.
 */
export async function playAll(
  org,
  {
    isRight = () => true,
    approves = () => true,
    usd = 0,
    flags = () => [],
    until = () => false,
    ...kinds
  } = {},
) {
  const claims = [];
  org.right ??= new Map();
  const ways = {
    plan: (runner) => {
      const scenarios = [{ given: "a", when: "b", then: "c", check: "hidden" }];
      return runner.report({ kind: "planned", result: { tasks: [planned("only")], scenarios } });
    },
    async work(runner, goal) {
      const number = Number(/\d+/.exec(runner.facts.goal.intent)?.[0]);
      org.right.set(goal, isRight(runner.job.agent.instructions, number, runner));
      if (usd > 0) await spend(org, runner, usd);
      await runner.worked();
    },
    verify(runner, goal) {
      const instructions = runner.job.agent?.instructions;
      const pass = instructions === undefined || approves(instructions, org.right.get(goal));
      const result = runner.facts && (pass ? APPROVAL : { ...APPROVAL, pass, score: 0.2 });
      return runner.verified({ result, flags: runner.job.integrity && flags(instructions) });
    },
    score: (runner, goal) => runner.scored(org.right.get(goal)),
    ...kinds,
  };
  for (;;) {
    const beat = (await org.unclaimed()).find((one) => !until(one));
    if (beat === undefined) return claims;
    const runner = await org.claim(beat.kind, beat.task);
    claims.push(runner.claim.assignment);
    await (ways[beat.kind]?.(runner, beat.task.split("-")[0]) ?? runner.succeed());
  }
}

export const proposing =
  (...candidates) =>
  (runner) =>
    runner.report({
      kind: "proposed",
      result: { candidates: candidates.map((one) => ({ rationale: "Why not", ...one })) },
    });

export const redBaseline = (runner) =>
  runner.report({ kind: "measured", runs: [ran("test", 1, "boom")] });

export async function outcomeOf(org, id) {
  const view = await org.api.getExperiment({ params: { id } });
  const { items: results } = await org.api.listReplays({ params: { id }, query: { limit: 100 } });
  return { ...view, results };
}

export async function activeVersion(org) {
  return (await org.api.getVersion({ params: { id: "active" } })).version;
}
