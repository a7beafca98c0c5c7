// An org's shape travels as Markdown.
import { openScratchOrg, scratchFolder } from "./scratch.mjs";

const [first, second] = [await openScratchOrg(), await openScratchOrg()];
const folder = scratchFolder();
await first.hire({ name: "petra", role: "pm" });
console.log((await first.workforce.export(folder)).includes("employees/petra.md")); // true

console.log((await second.workforce.import(folder, { dryRun: true })).length); // 1
await second.workforce.import(folder);
console.log((await second.workforce.import(folder)).length); // 0
await Promise.all([first.close(), second.close()]);
