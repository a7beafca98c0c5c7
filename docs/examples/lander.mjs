// A lander takes a verified outcome further: here, a document to a wiki.
import { openScratchOrg } from "./scratch.mjs";

const wiki = new Map();
const org = await openScratchOrg(
  { work: () => ({ summary: "Wrote the spec", document: "# Search" }) },
  // It can be called twice for one task, so it writes by the task's id.
  { landers: { doc: (task) => wiki.set(task.id, task.document) } },
);
await org.hire({ name: "petra", role: "pm" });
const { id } = await org.submit("Specify search", { assignee: "petra" });
await org.drain();
console.log(wiki.get(id)); // # Search
await org.close();
