// biome-ignore-all lint/suspicious/noTemplateCurlyInString: servers' READMEs write secrets so
import { describe, expect, it } from "vitest";
import { unwrapServers } from "../../cli/pasted-servers.ts";
import { png } from "../support/png.ts";
import { testOrg } from "../support/test-org.ts";

const url = "https://mcp.example.com/mcp";
const serversOf = ({ claim }) => claim.assignment.mcpServers ?? [];
const namesOf = (beat) => serversOf(beat).map(({ name }) => name);

async function authorWith(mcpServers, terms) {
  const org = await testOrg({ mcpServers });
  await org.api.putSecret({ params: { name: "TOKEN" }, body: { value: "t0ken-of-the-tracker" } });
  await org.single(terms);
  return { org, author: await org.claim("work") };
}

describe("MCP servers", () => {
  it("are the org's, a repository's and a role's, and the nearest wins", async () => {
    const org = await testOrg({
      mcpServers: { a: { command: "org" }, b: { command: "org" }, c: { command: "org" } },
      roles: { engineer: { mcpServers: { b: { command: "role" }, c: { disabled: true } } } },
    });
    const mcpServers = { a: { command: "repo" }, b: { command: "repo" } };
    await org.api.patchRepo({ params: { id: "repo" }, body: { mcpServers } });
    await org.single();
    const lines = (beat) => serversOf(beat).map(({ name, argv }) => `${name} ${argv}`);
    const author = await org.claim("work");
    expect(lines(author)).toEqual(["a repo", "b role"]);
    await author.worked();
    expect(lines(await org.claim("verify"))).toEqual(["a repo", "b repo", "c org"]);
  });

  it("are taken as READMEs write them, with their secrets filled in and masked", async () => {
    const { org, author } = await authorWith(
      unwrapServers({
        inputs: [{ id: "TOKEN" }],
        servers: {
          "My tracker": {
            serverUrl: `${url}?key=\${KEY}`,
            headers: { A: "Bearer ${input:TOKEN}" },
          },
          line: { command: "npx -y x --name 'a b'", autoApprove: [], disabled: false },
          bridge: {
            type: "stdio",
            command: "x",
            args: ["--port", "80", "H:${OWN}", "${workspaceFolder}", "${LEVEL:-info}"],
            env: { OWN: "Bearer ref:secret/TOKEN" },
          },
        },
      }),
    );
    const bearer = "Bearer t0ken-of-the-tracker";
    expect(serversOf(author)).toMatchObject([
      { name: "My tracker", url: `${url}?key=provider-key`, headers: { A: bearer } },
      { argv: ["npx", "-y", "x", "--name", "a b"] },
      { argv: ["x", "--port", "80", `H:${bearer}`, "${workspaceFolder}", "info"] },
    ]);
    expect(author.claim.assignment.secrets.map(({ reference }) => reference)).toEqual([
      "ref:env/KEY",
      "ref:secret/TOKEN",
    ]);
    expect((await org.task(await org.submit({ intent: "Use provider-key" }))).intent).not.toContain(
      "provider-key",
    );
  });

  it.each(["low", "read_only"])("reach %s work only if they say so", async (trust) => {
    const servers = { a: { url }, b: { command: "b" }, c: { url, lowTrust: true } };
    expect(namesOf((await authorWith(servers, { trust })).author)).toEqual(["c"]);
  });

  it("hold a task for a secret that is not set", async () => {
    const org = await testOrg({ mcpServers: { a: { url, headers: { A: "${ABSENT}" } } } });
    const goal = await org.single();
    await expect(org.claim("work")).rejects.toThrow("has ended");
    expect((await org.task(goal)).hold).toMatchObject({
      reason: "secret",
      detail: expect.stringMatching(/MCP server "a".*downbeat secret set ABSENT/),
    });
  });

  it("are refused with the cause, and without repeating a secret", async () => {
    const org = await testOrg();
    const cases = [
      [{}, "give `command` or `url`"],
      [{ url, command: "x" }, "both `command` and `url`"],
      [{ url, env: { A: "b" } }, "`env` does not go with `url`"],
      [{ url: "https://me:plain@example.com" }, "any credential in `headers`"],
      [{ url: "http://example.com", headers: { A: "${T}" } }, "in the clear"],
      [{ command: "x", env: { A: "${T}" }, lowTrust: true }, "cannot be `lowTrust`"],
      [{ command: "x", timeout: 60 }, 'unknown key "timeout"'],
      [{ url, headers: { Authorization: "Bearer plain" } }, "Authorization looks like a secret"],
      [{ url: `${url}?someApiKey=plain` }, "url looks like a secret"],
      [{ command: "x", args: ["--api-key", "plain"] }, "args looks like a secret"],
      [{ command: "x", args: ["--token=plain"] }, "args looks like a secret"],
      [{ command: "x", args: ["postgres://me:plain@db.example.com"] }, "args looks like a secret"],
      [{ command: "x", env: { API_TOKEN: "plain" } }, "API_TOKEN looks like a secret"],
    ];
    for (const [server, cause] of cases) {
      const body = { mcpServers: { a: server } };
      const tries = await Promise.allSettled([
        org.api.patchConfig({ body }),
        org.api.patchConfig({ body: { roles: { engineer: body } } }),
        org.api.patchRepo({ params: { id: "repo" }, body }),
        org.api.defineRole({ query: {}, body: { name: "tester", ...body } }),
      ]);
      for (const { reason } of tries) {
        expect(reason?.message, JSON.stringify(server)).toContain(cause);
        expect(reason.message).not.toContain("plain");
      }
    }
  });
});

describe("screenshots", () => {
  const take = async (beat, ...widths) => {
    const pictures = widths.map((width) => ({
      name: "page",
      data: png(width, 1).toString("base64"),
    }));
    return (await beat.api.putScreenshots({ body: { pictures } })).pictures;
  };

  it("of the latest attempt go to its judge, and with the judge's are the evidence", async () => {
    const org = await testOrg();
    const goal = await org.single();
    for (const width of [1, 2]) {
      const author = await org.claim("work");
      await author.worked({}, { screenshots: await take(author, width) });
      const judge = await org.claim("verify");
      expect(judge.job.screenshots).toMatchObject([{ width }]);
      if (width === 1) await judge.rejected();
      else await judge.verified({ screenshots: await take(judge, 3) });
    }
    await org.passAll();
    expect((await org.task(goal)).evidence.screenshots).toMatchObject([
      { by: "author", width: 2 },
      { by: "judge", width: 3 },
    ]);
  });
});
