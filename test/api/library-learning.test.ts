import { expect, it } from "vitest";
import { Budgets } from "../../library/groups/budgets.ts";
import { Learning } from "../../library/groups/learning.ts";
import { orgWithCases, playAll } from "../support/experiments.ts";

async function given(cases = 0) {
  const org = await orgWithCases(cases);
  return { org, learning: new Learning(org.api) };
}

it("adds, edits, lists and deletes lessons", async () => {
  const { learning } = await given();
  const { id } = await learning.addLesson({ text: "Use cents.", domain: "Money" });
  await learning.addLesson({ text: "Use UTC." });
  await learning.editLesson(id, { text: "Use whole cents." });
  expect(await learning.lessons({ domain: "money" })).toMatchObject([
    { id, text: "Use whole cents." },
  ]);
  await learning.deleteLesson(id);
  expect(await learning.lessons()).toMatchObject([{ text: "Use UTC." }]);
});

it("adds a version once for a key, promotes it, and has its stats", async () => {
  const { org, learning } = await given();
  const wanted = { pages: { style: "Terse." }, rationale: "Taste", key: "once" };
  await learning.addVersion(wanted);
  await learning.promote((await learning.addVersion(wanted)).version);
  expect(await learning.versions()).toMatchObject([{ status: "active" }, { status: "retired" }]);
  expect(await learning.version()).toMatchObject({ version: "v2", pages: { style: "Terse." } });
  await org.single();
  await org.passAll();
  expect(await learning.stats()).toMatchObject([{ version: "v2", firstPassYield: 1 }]);
  await expect(learning.version("v3")).rejects.toMatchObject({ status: 404 });
});

it("keeps cases, and starts, cancels, funds and reads a cycle", async () => {
  const { org, learning } = await given(5);
  const { id: spare } = await learning.addCase({ intent: "Spare", check: { commands: ["x"] } });
  expect(await learning.cases({ limit: 2 })).toHaveLength(2);
  await learning.removeCase(spare);
  expect(await learning.cases()).toHaveLength(5);

  await learning.addVersion({ pages: { work: "BETTER" }, rationale: "Better" });
  const first = await learning.evolve({ candidate: "v2" });
  expect((await learning.cancelExperiment(first.id)).status).toBe("cancelled");

  const { id } = await learning.evolve({ candidate: "v2", budgetUsd: 5 });
  const play = async () => {
    await org.deliver();
    await playAll(org, { isRight: (told) => told.includes("BETTER"), usd: 1 });
    return await learning.experiment(id);
  };
  expect(await play()).toMatchObject({ status: "out_of_budget", spentUsd: 1 });
  await new Budgets(org.api).raise(id, 20);
  expect(await play()).toMatchObject({ promoted: "v2", results: { length: 10 } });
});
