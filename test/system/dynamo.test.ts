import { mkdirSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { LocalOrg } from "../../cli/local/local-org.ts";
import { migrationContract } from "../contracts/migration.ts";
import { storeContract } from "../contracts/store.ts";
import { openDynamoStore } from "../support/dynamo.ts";
import { startMoto } from "../support/moto.ts";
import { expectMultiTaskResult, MULTI_TASK_SCRIPT } from "../support/multi-task-goal.ts";
import { PROGRAMS, Project } from "../support/project.ts";

let moto;
beforeAll(async () => {
  moto = await startMoto();
});
afterAll(() => moto?.stop());

const openStore = () => openDynamoStore(moto);

describe("DynamoStore", () => storeContract(openStore));
describe("an older ledger on DynamoDB", () => migrationContract(openStore));

it("builds the multi-task goal with the ledger on DynamoDB", async () => {
  const project = new Project();
  const home = project.outside("org");
  mkdirSync(home);
  const warnings = [];
  const org = new LocalOrg({
    home,
    env: project.env,
    programs: PROGRAMS,
    store: await openStore(),
    warn: (text) => warnings.push(text),
  });
  onTestFinished(() => org.close());
  await org.api.foundOrg({});
  await org.api.patchConfig({
    body: { ...project.scripted(MULTI_TASK_SCRIPT), sandbox: { backend: "none" } },
  });
  await org.api.registerRepo({ body: { name: "repo", url: project.root, detected: {} } });

  const { id } = await org.api.submit({ body: { intent: "Greet the world" } });
  await org.drive({ kind: "org" });
  const goal = () => org.api.getTask({ params: { id } });
  await expect
    .poll(async () => (await goal()).moving, { timeout: 200_000, interval: 1000 })
    .toBe(false);
  expectMultiTaskResult(project, await goal());
  expect(warnings).toEqual([]);
}, 240_000);
