import { expect, it } from "vitest";
import { testOrg } from "../support/test-org.ts";

it("gives a task's next beat the checkpoint that a fenced runner could not push", async () => {
  const org = await testOrg();
  const id = await org.single();
  const fenced = await org.claim("work");
  await org.steer("cancel", id);
  const body = { commit: "c".repeat(40), bundle: "AAAA" };
  const part = await fenced.api.shelvePart({ body });
  await fenced.api.shelve({ body: { ...body, earlierParts: [part] } });

  await org.steer("retry", id);
  const next = await org.claim("work");
  expect(next.claim.assignment).toMatchObject({ shelved: true, shelves: false });
  const [name] = next.claim.assignment.job.earlierRefs;
  const { shelved } = await next.api.unshelve({ query: { name } });
  expect(shelved).toEqual({ ...body, earlierParts: [part] });
});
