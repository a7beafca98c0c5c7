// A layer above the org: it submits under its own name, and learns of the end from the feed.
import { setTimeout as sleep } from "node:timers/promises";
import { openScratchOrg } from "./scratch.mjs";

const org = await openScratchOrg();
await org.start();
const origin = { kind: "roadmap", id: "item-7" };
const goal = await org.submit("Add a search box", { assignee: "dev", origin, key: "item-7" });

// A real reader stores its cursor, and skips the ids that it has handled.
const isEnd = ({ task, type }) => task === goal.id && type === "task.done";
let page = await org.inspect.events();
while (!page.items.some(isEnd)) {
  if (!page.more) await sleep(200);
  page = await org.inspect.events({ cursor: page.cursor });
}
console.log((await org.inspect.task(goal.id)).origin.id); // item-7
await org.close();
