import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { formatIdentity } from "../../shared/protocol/commits.ts";
import { testOrg } from "../support/test-org.ts";

const ME = { name: "Me", email: "me@example.com" };
const BOT = "Shop Bot <bot@example.com>";
const OWN_SIGNING = { kind: "own", config: {}, env: {}, cwd: "/repo" };
const USER = { person: "owner", identities: { author: ME, committer: ME }, keyPaths: ["/key"] };

/** Takes a goal of `by`'s up to its landing. */
async function landing({ commits = {}, own, by, summary = "Add it" } = {}) {
  const org = await testOrg({ commits });
  if (own) org.ports.git.ownCommitter = async () => own;
  await org.ports.secrets.put("KEY", "the org's key");
  const made = by && (await org.api.createToken({ body: { name: by, scope: "operator" } }));
  const api = made ? org.client(made.token) : org.api;
  await org.call("submit", undefined, { intent: "Build it", assignee: "dev" }, api);
  await org.pass("baseline");
  const work = await org.claim("work");
  await work.worked({ summary });
  const verify = await org.claim("verify");
  await verify.succeed();
  const land = await org.claim("land");
  const [{ message, identities }] = land.job.changes;
  const [author, committer] = [identities.author, identities.committer].map(formatIdentity);
  const trailers = execFileSync("git", ["interpret-trailers", "--parse"], {
    input: message,
    cwd: "/",
    env: { PATH: process.env.PATH },
    encoding: "utf8",
  }).match(/.+/g);
  const given = [work, verify, land].map(({ claim }) => claim.assignment);
  return { message, author, committer, trailers, credits: trailers.slice(3), given };
}

describe("a commit's author and credits", () => {
  const me = formatIdentity(ME);
  const maria = "María Ruiz <maria@example.com>";

  it.each([
    ["the user's own goal", { own: USER }, me, []],
    ["a token's", { own: USER, by: "maria" }, me, ["Requested-by: maria"]],
    [
      "a token's whose person is listed",
      { own: USER, by: "maria", commits: { people: { maria } } },
      me,
      [`Co-authored-by: ${maria}`],
    ],
    ["an org with no git of its own", { by: "maria", commits: { people: { maria } } }, maria, []],
    [
      "an org with an author",
      { own: USER, commits: { author: BOT, signOff: true } },
      BOT,
      [`Co-authored-by: ${me}`, `Signed-off-by: ${BOT}`],
    ],
    [
      "an org that knows no address, so that nobody can sign off",
      { by: "constructor", commits: { signOff: true } },
      "dev (Downbeat) <dev@downbeat.invalid>",
      ["Requested-by: constructor"],
    ],
  ])("for %s", async (_, setting, author, credits) => {
    expect(await landing(setting)).toMatchObject({ author, committer: author, credits });
  });

  it("has the user as committer where the user's key signs", async () => {
    const own = { ...USER, signing: OWN_SIGNING };
    const { author, committer } = await landing({ own, commits: { author: BOT } });
    expect([author, committer]).toEqual([BOT, me]);
  });

  it.each(["bot@example.com", "<bot@example.com>", "A\nB <a@b>", "A <a@b> <c@d>"])(
    "refuses the author %j",
    async (author) => {
      await expect(testOrg({ commits: { author } })).rejects.toThrow("a name and an address");
    },
  );
});

it.each([
  "Add it\n\nSigned-off-by: Boss <boss@example.com>",
  "Add it\n\n  co-authored-BY : Boss <boss@example.com>\n\nMore",
  "Add it\n\nSigned-\u0007off-by: Boss <boss@example.com>",
  "Add it\r\n\r\nReviewed-by: Boss\r\n",
  "Add it\n\nApproved: Yes\n---\nMore",
  "Add it\n\nApproved: Yes\n# ------------------------ >8 ------------------------\nMore",
  "--- a/file",
])("takes no trailer from the summary %j", async (summary) => {
  const { message, trailers } = await landing({ summary, own: USER, commits: { signOff: true } });
  const keys = ["Downbeat-Goal", "Downbeat-Task", "Downbeat-Employee", "Signed-off-by"];
  expect(trailers.map((line) => line.split(":")[0])).toEqual(keys);
  expect(message).not.toContain("Boss");
});

describe("a key", () => {
  const own = { ...USER, signing: OWN_SIGNING };
  const signingKey = "ref:secret/KEY";

  it.each([
    [{}, OWN_SIGNING],
    [{ signingKey }, { kind: "key", key: "the org's key" }],
    [{ signingKey, sign: false }, undefined],
  ])("with %j is for the beat that lands, and for none with an agent", async (commits, signing) => {
    const { given } = await landing({ own, commits });
    expect(given.map(({ committing }) => committing?.signing)).toEqual([
      undefined,
      undefined,
      signing,
    ]);
    expect(given.map(({ hidden }) => hidden)).toEqual([["/key"], ["/key"], ["/key"]]);
  });
});
