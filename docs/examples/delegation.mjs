// A manager plans, and an analyst's finding reaches the engineer who depends on it.
import { openScratchOrg, USUAL } from "./scratch.mjs";

const org = await openScratchOrg({
  plan: () => ({
    tasks: [
      { label: "study", intent: "Find why export is slow", assignee: "ana" },
      { label: "fix", intent: "Make export fast", dependsOn: ["study"] },
    ],
  }),
  work(request) {
    const { role, inputs } = request.brief;
    if (role === "analyst") return { summary: "Profiled", document: "It sorts twice." };
    console.log(inputs[0].document); // It sorts twice.
    return USUAL.work(request);
  },
});
await org.hire({ name: "ana", role: "analyst", reportsTo: "lead" });
const goal = await org.submit("Speed up export", { assignee: "lead", priority: "high" });
await org.drain();
console.log((await org.inspect.task(goal.id)).status); // done
await org.close();
