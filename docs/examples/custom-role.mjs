// A role from a Markdown file, with its own definition of done and its own routine.
import { fileURLToPath } from "node:url";
import { openScratchOrg } from "./scratch.mjs";

const org = await openScratchOrg({
  work: () => ({ summary: "Audited", document: "No flaw found in README.md." }),
});
await org.workforce.addRole(fileURLToPath(new URL("security-auditor.md", import.meta.url)));
await org.hire({ name: "audrey", role: "security-auditor" });
const [routine] = await org.routines.list();
console.log(routine.id); // audrey-weekly-audit

const { goal } = await org.routines.fire(routine.id);
await org.drain();
const audit = await org.inspect.task(goal);
console.log(audit.status, audit.outcome); // done finding
console.log(audit.document); // No flaw found in README.md.
await org.close();
