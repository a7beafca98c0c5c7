import { expect, it } from "vitest";
import { readerOf } from "../../shared/kernel/core/ports.ts";
import { Tasks } from "../../shared/ledger/rows/task.ts";
import { testOrg } from "../support/test-org.ts";

it("gives a task's next beat the checkpoint that a fenced runner could not push", async () => {
  const org = await testOrg();
  const id = await org.single();
  const fenced = await org.claim("work");
  await org.steer("cancel", id);
  const body = { commit: "c".repeat(40), bundle: "AAAA" };
  const part = await fenced.api.shelvePart({ body });
  await fenced.api.shelve({ body: { ...body, earlierParts: [part] } });
  await expect(fenced.api.unshelve({ query: { name: body.commit } })).rejects.toThrow("has ended");

  await org.steer("retry", id);
  const next = await org.claim("work");
  expect(next.claim.assignment).toMatchObject({ shelved: true, shelves: false });
  const [name] = next.claim.assignment.job.earlierRefs;
  const { shelved } = await next.api.unshelve({ query: { name } });
  expect(shelved).toEqual({ ...body, earlierParts: [part] });
});

it("lets a fenced runner's checkpoint change no task", async () => {
  const org = await testOrg();
  const id = await org.single();
  const fenced = await org.claim("work");
  await org.steer("cancel", id);
  await org.steer("retry", id);
  await (await org.claim("work")).report({ kind: "faulted", reason: "It broke." });
  // The back-off is over, and nothing has seen to that yet.
  org.ports.clock.advance(60_000);
  const before = await readerOf(org.ports).get(Tasks, id);
  expect(before.notBefore).toBeDefined();
  await fenced.api.shelve({ body: { commit: "c".repeat(40), bundle: "AAAA" } });
  expect(await readerOf(org.ports).get(Tasks, id)).toEqual(before);
});

it("drops the checkpoint that a live beat replaces, and none that a successor may have begun from", async () => {
  const org = await testOrg();
  const id = await org.single();
  const runner = await org.claim("work");
  const [first, second, third] = ["1", "2", "3"].map((digit) => digit.repeat(40));
  await runner.api.shelve({ body: { commit: first, bundle: "AAAA" } });
  await runner.api.shelve({ body: { commit: second, bundle: "BBBB", replaces: first } });
  await org.steer("cancel", id);
  await runner.api.shelve({ body: { commit: third, bundle: "CCCC", replaces: second } });

  await org.steer("retry", id);
  const { api } = await org.claim("work");
  const found = await Promise.all(
    [first, second, third].map((name) => api.unshelve({ query: { name } })),
  );
  expect(found.map(({ shelved }) => shelved?.bundle)).toEqual([undefined, "BBBB", "CCCC"]);
});
