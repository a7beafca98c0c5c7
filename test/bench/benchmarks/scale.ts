import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SqliteStore } from "../../../cli/local/sqlite-store.ts";
import { createClient } from "../../../shared/protocol/client.ts";
import { countRows, crowd, everydayOperations } from "../../support/crowded-org.ts";
import { Project } from "../../support/project.ts";
import { TestOrg } from "../../support/test-org.ts";
import { median, timeOf } from "../timing.ts";

const SIZES = [
  { finished: 1000, ready: 100 },
  { finished: 100_000, ready: 10_000 },
];
const WARM_UP = 5;
const ROUNDS = 30;
const SERVED_MS = 30_000;

async function crowdedOrg(size) {
  const project = new Project();
  project.env.DOWNBEAT_HOME = project.outside("org");
  const path = join(project.home, "ledger.db");
  mkdirSync(project.home);
  const org = new TestOrg();
  org.ports.store = new SqliteStore(path);
  // Or the server would print all of that history as the last minute's news.
  org.ports.clock.advance(Date.now() - 120_000 - org.ports.clock.now());
  await org.api.foundOrg({});
  await org.api.registerRepo({
    body: { name: "repo", url: project.root, detected: { test: "true" } },
  });
  await crowd(org, size);
  const counter = countRows(org.ports.store);
  return {
    project,
    org,
    counter,
    other: new SqliteStore(path),
    operations: everydayOperations(org),
  };
}

/** Another connection writes first, so that nothing is answered from the store's cache. */
async function measure({ operations, counter, other }, name) {
  await operations[name].before?.();
  const key = { pk: `noise#${performance.now()}`, sk: "noise" };
  await other.commit([{ op: "put", key, item: { version: "", format: 1, body: "" }, indexes: {} }]);
  counter.rows = 0;
  return { ms: await timeOf(operations[name].run), rows: counter.rows };
}

/** The sizes take turns, so that a noisy moment slows both. */
async function compare(orgs, name) {
  const samples = orgs.map(() => []);
  for (let round = 0; round < WARM_UP + ROUNDS; round++)
    for (const [at, org] of orgs.entries()) samples[at].push(await measure(org, name));
  return ["ms", "rows"].flatMap((unit) => {
    const [small, large] = samples.map((all) => median(all.slice(WARM_UP).map((one) => one[unit])));
    return [
      { measure: `${name}, in the large org`, value: large, unit },
      { measure: "  Against the small one", value: large / small, unit: "×" },
    ];
  });
}

/** The peak of the real `downbeat serve`, while it is asked one thing after another. */
async function serverMegabytes({ project, org }) {
  const { token } = await org.api.createToken({ body: { name: "bench", scope: "operator" } });
  const server = project.start(["serve", "--port", "0"]);
  const address = () => /http:\/\/127\.0\.0\.1:\d+/.exec(server.stdout + server.stderr)?.[0];
  while (address() === undefined) {
    assert.equal(server.child.exitCode, null, server.stderr);
    await sleep(50);
  }
  const api = createClient({ url: address(), token });
  const { status, stuck, report, submit } = everydayOperations({ api });
  let cursor;
  for (const end = Date.now() + SERVED_MS; Date.now() < end; ) {
    for (const { run } of [status, stuck, report, submit]) await run();
    ({ cursor } = await api.listGoals({ query: { cursor } }));
  }
  const facts = readFileSync(`/proc/${server.child.pid}/status`, "utf8");
  return (Number(/VmHWM:\s*(\d+)/.exec(facts)[1]) * 1024) / 1e6;
}

export default async function scale() {
  const orgs = [];
  for (const size of SIZES) orgs.push(await crowdedOrg(size));
  const figures = [];
  for (const name of Object.keys(orgs[0].operations)) figures.push(...(await compare(orgs, name)));
  const value = await serverMegabytes(orgs[1]);
  return [...figures, { measure: "The server's peak memory", value, unit: "MB", atMost: 250 }];
}
