import { spend } from "./money.ts";
import { planned, testOrg } from "./test-org.ts";

const LABELS = ["schema", "parser", "export-command", "json-writer", "docs", "migrate-old-files"];

/** A goal of thirty tasks under way, and one with a wide title that waits for an approval. */
export async function busyOrg() {
  const org = await testOrg({ concurrency: 4 });
  const tasks = Array.from({ length: 30 }, (_, at) => planned(LABELS[at] ?? `module-${at + 1}`));
  const big = await org.plan(tasks, {
    intent: "Move every export format onto one streaming writer",
  });
  await org.passAll(({ kind, task }) => kind === "work" && !/-[12]$/.test(task));
  await org.wait(40);
  await spend(org, await org.claim("work"), 1.25);
  const gated = await org.submit({
    intent: "設定画面を日本語に翻訳する 🎌 そして全部のテストを直して、文書も更新する",
    gates: ["start"],
  });
  await org.wait(25);
  return { org, big, gated };
}
