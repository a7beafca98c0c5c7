// Hire, move, pause and terminate.
import { openScratchOrg } from "./scratch.mjs";

const org = await openScratchOrg();
await org.hire({ name: "api-lead", role: "manager", reportsTo: "lead" });
await org.hire({ name: "api-dev", role: "engineer", slots: 2 });
console.log((await org.workforce.move("api-dev", "api-lead")).reportsTo); // api-lead
console.log((await org.workforce.pause("api-dev")).status); // paused

await org.terminate("api-lead");
const employees = await org.workforce.list();
console.log(employees.find(({ name }) => name === "api-dev").reportsTo); // lead
await org.close();
