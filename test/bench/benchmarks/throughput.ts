import assert from "node:assert/strict";
import { instantOrg, reported, submitOneBeat, WHOLE_ORG } from "../instant-org.ts";
import { timeOf } from "../timing.ts";

const TASKS = 2000;

async function tasksPerSecond(concurrency) {
  const { org, runners } = await instantOrg({ concurrency });
  const ids = [];
  while (ids.length < TASKS) ids.push(await submitOneBeat(org.ports));

  const ms = await timeOf(() => Promise.all([reported(runners, TASKS), org.drive(WHOLE_ORG)]));
  await org.runnersEnded();
  for (const id of ids) assert.equal((await org.api.getTask({ params: { id } })).status, "done");
  return (1000 * TASKS) / ms;
}

export default async function throughput() {
  const figures = [];
  for (const slots of [4, 32]) {
    const value = await tasksPerSecond(slots);
    figures.push({ measure: `Tasks through the kernel, ${slots} slots`, value, unit: "a s" });
  }
  return figures;
}
