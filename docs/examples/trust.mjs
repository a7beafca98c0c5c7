// A posture narrows what a goal's agents may do.
import { openScratchOrg } from "./scratch.mjs";

const org = await openScratchOrg();
const { id } = await org.submit("Fix what a stranger reported", { trust: "low" });
await org.trust.set(id, "read_only");
console.log((await org.inspect.task(id)).trust); // read_only
await org.close();
