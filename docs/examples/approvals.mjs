// A gate keeps work back until a person decides.
import { openScratchOrg } from "./scratch.mjs";

const org = await openScratchOrg();
const goal = await org.submit("Drop the old table", { assignee: "dev", gates: ["start"] });
await org.drain();
const [approval] = await org.governance.approvals();
console.log(approval.kind, (await org.inspect.task(goal.id)).status); // start held

await org.governance.approve(approval.id, { note: "It is backed up." });
await org.drain();
console.log((await org.inspect.task(goal.id)).status); // done
await org.close();
