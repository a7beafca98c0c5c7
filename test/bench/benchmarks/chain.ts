import assert from "node:assert/strict";
import { instantOrg, reported, submitOneBeat, WHOLE_ORG } from "../instant-org.ts";
import { median } from "../timing.ts";

const LENGTH = 100;

/** From the moment at which a task's report has committed, until its dependent's runner is launched. */
async function gaps() {
  const { org, runners } = await instantOrg({});
  const ids = [];
  while (ids.length < LENGTH) ids.push(await submitOneBeat(org.ports, { after: ids.slice(-1) }));

  const times = { reported: [], launched: [] };
  const order = [];
  for (const [event, list] of Object.entries(times))
    runners.on(event, () => list.push(performance.now()));
  runners.on("launched", (beat) => order.push(beat.split("_")[0]));
  await Promise.all([reported(runners, LENGTH), org.drive(WHOLE_ORG)]);
  await org.runnersEnded();
  assert.deepEqual(order, ids);
  return times.launched.slice(1).map((at, before) => at - times.reported[before]);
}

export default async function chain() {
  const value = median(await gaps());
  return [{ measure: "From a task done to its dependent started", value, unit: "ms" }];
}
