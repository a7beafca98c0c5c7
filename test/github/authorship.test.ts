import { expect, it } from "vitest";
import { gitHubOrg } from "../support/github/github-org.ts";

it("credits the sender of a label, and then the reviewer who asks for a repair", async () => {
  const org = await gitHubOrg({ commits: { author: "Bot <bot@example.com>" } });
  const messages = [];
  const land = org.land.bind(org);
  org.land = (runner) => {
    messages.push(runner.job.changes[0].message);
    return land(runner);
  };
  await org.labelled({}, { by: "bob" });
  await org.passAll();
  await org.elapse(15);
  await org.after(org.repo.pulls[0].review({ body: "Paint it" }));
  await org.passAll();
  const credits = messages.flatMap((message) => message.match(/^Co-authored-by: .*/gm));
  expect([...new Set(credits)]).toEqual([
    "Co-authored-by: bob <103+bob@users.noreply.127.0.0.1>",
    "Co-authored-by: alice <105+alice@users.noreply.127.0.0.1>",
  ]);
});
