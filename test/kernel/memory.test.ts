import { expect, it } from "vitest";
import { testOrg } from "../support/test-org.ts";

const add = (org, text, scope, owner) => org.call("addMemory", undefined, { text, scope, owner });
const recalled = ({ facts }) => facts.memory.map((line) => line.replace(/^.*?: /, "")).sort();

it("shows each employee the scopes that it may read, and a judge only its own", async () => {
  const org = await testOrg();
  await org.api.registerRepo({ body: { name: "other", url: "/other", detected: {} } });
  await org.hire("mid", "manager", { reportsTo: "lead" });
  await org.hire("eve", "engineer", { reportsTo: "mid" });
  await add(org, "company", "company");
  const owners = { project: ["repo", "other"], team: ["lead", "mid"], private: ["dev", "critic"] };
  for (const [scope, names] of Object.entries(owners)) {
    for (const owner of names) await add(org, `${scope} ${owner}`, scope, owner);
  }
  const briefOf = async (kind, assignee) =>
    await org.claim(kind, await org.single({ assignee, repo: "repo" }));
  const common = ["company", "project repo"];

  expect(recalled(await briefOf("work", "eve"))).toEqual([...common, "team mid"]);
  expect(recalled(await briefOf("plan", "mid"))).toEqual([...common, "team lead", "team mid"]);
  const dev = await briefOf("work", "dev");
  expect(recalled(dev)).toEqual([...common, "private dev", "team lead"].sort());
  await dev.succeed();
  expect(recalled(await org.claim("verify"))).toEqual(["private critic"]);
});

it("leaves a record of each agent's beat, which a later task is shown", async () => {
  const org = await testOrg();
  const goal = await org.single({ intent: "Add a parser" });
  await (await org.claim("work")).worked({ summary: "It is in parse.js" });
  await org.passAll();
  expect(await org.list("listMemory", { scope: "private" })).toMatchObject([
    { author: "critic", task: goal, text: 'verify on "Add a parser" passed it.' },
  ]);
  await org.single();
  expect(recalled(await org.claim("work"))).toEqual([
    'work on "Add a parser" left it verifying, and said: It is in parse.js',
  ]);
});

it("bounds a brief's share, and prefers what is like the task to what is new", async () => {
  const org = await testOrg();
  await add(org, "The parser is generated.");
  for (let at = 0; at < 12; at++) {
    await org.wait(1);
    await add(org, `Trivia ${at}`);
  }
  await org.single({ intent: "Mend the parser" });
  const memory = recalled(await org.claim("work"));
  expect(memory).toHaveLength(8);
  expect(memory).toContain("The parser is generated.");
});

it.each(["low", "read_only"])("neither shows nor takes memory in %s work", async (trust) => {
  const org = await testOrg();
  await add(org, "The staging host is internal.");
  await org.single({ trust });
  const worker = await org.claim("work");
  expect(worker.facts.memory).toEqual([]);
  await worker.succeed();
  await org.pass("verify");
  expect(await org.list("listMemory")).toMatchObject([{ author: "owner" }]);
});

it.each([
  ["private", "bob"],
  ["team", undefined],
  ["project", "nope"],
  ["company", "dev"],
])("refuses a %s record whose owner is %s", async (scope, owner) => {
  const org = await testOrg();
  await expect(add(org, "Text", scope, owner)).rejects.toThrow(`no owner in the ${scope} scope`);
  expect(await org.list("listMemory")).toEqual([]);
});

it("keeps a person's record in a brief after many beats, and says which work came to nothing", async () => {
  const org = await testOrg();
  await add(org, "We release on Fridays.", "project", "repo");
  for (let at = 0; at < 21; at++) {
    await org.wait(1);
    const goal = await org.single({ intent: `Mend the parser, try ${at}` });
    await (await org.claim("work")).worked();
    await org.call("cancel", goal);
  }
  await org.single({ intent: "Mend the parser" });
  const [person, ...beats] = recalled(await org.claim("work"));
  expect(person).toBe("We release on Fridays.");
  expect(beats).toEqual(Array(7).fill(expect.stringContaining("ended as cancelled")));
});
