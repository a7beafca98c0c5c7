import { toFlag } from "../../runner-image/verification/flags.ts";
import { APPROVAL } from "./test-org.ts";

export const OLD = "test/old.test.js";
export const REASON = "Its subject is removed";

export const finding = (path = OLD, more = {}) => ({
  ...{ kind: "weakened", rule: "test-deleted", path, detail: "A test is gone." },
  ...more,
});

export const declaring = (...paths) => paths.map((path) => ({ path, reason: REASON }));

/** Reports these findings as a runner would. The judge says yes to the files in `yes`. */
export function verifyWith(runner, findings = [finding()], yes = findings.map(({ path }) => path)) {
  const flags = findings.map((one) => toFlag(one, runner.job.integrity, []));
  const edits = yes.map((path) => ({ path, accepted: true }));
  return runner.verified({ flags, result: runner.facts && { ...APPROVAL, edits } });
}

/** Takes the task that is at work through a declared edit which the judge accepts. */
export async function editOldTest(org, task, reason = REASON) {
  await (await org.claim("work", task)).worked({ gradingEdits: [{ path: OLD, reason }] });
  await verifyWith(await org.claim("verify", task));
}
