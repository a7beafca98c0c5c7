// Tightening applies at once. Loosening waits for an approval.
import { openScratchOrg } from "./scratch.mjs";

const org = await openScratchOrg();
const { id } = await org.submit("Add a changelog", { assignee: "dev" });
const kinds = async () => (await org.dod.show(id)).obligations.map(({ kind }) => kind).join(" ");

await org.dod.revise(id, { add: ["command: test -f CHANGELOG.md"] });
const { pending } = await org.dod.revise(id, { remove: ["review"] });
console.log(await kinds()); // tests review command

await org.governance.approve(pending.approval);
console.log(await kinds()); // tests command
await org.close();
