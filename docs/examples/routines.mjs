// A goal on a schedule, with revisions.
import { Schedule } from "downbeat-org";
import { openScratchOrg } from "./scratch.mjs";

const org = await openScratchOrg();
const { id } = await org.routines.add({
  employee: "dev",
  intent: "Update dependencies ({{date}})",
  schedule: Schedule.weekly("mon", "09:00"),
  timezone: "Europe/Paris",
  overlap: "skip_if_active",
});
await org.routines.revise(id, { schedule: Schedule.cron("0 9 1 * *") });
const restored = await org.routines.restore(id, 1);
console.log(restored.revision, restored.schedule.kind); // 3 weekly

console.log((await org.routines.fire(id)).outcome); // fired
console.log((await org.routines.fire(id)).outcome); // skipped
await org.close();
