import { describe, expect, it } from "vitest";
import { busyOrg } from "../support/busy-org.ts";
import { httpServer } from "../support/http.ts";
import { tempDir } from "../support/temp.ts";
import { deploy, runCommand } from "../support/terminal.ts";
import { testOrg } from "../support/test-org.ts";

it.each([
  ["a terminal", true, {}, [], true],
  ["a pipe", false, {}, [], false],
  ["NO_COLOR", true, { NO_COLOR: "1" }, [], false],
  ["a dumb terminal", true, { TERM: "dumb" }, [], false],
  ["--plain on a terminal", true, {}, ["--plain"], false],
  ["--color in a pipe, over NO_COLOR", false, { NO_COLOR: "1" }, ["--color"], true],
  ["--color with --json", true, {}, ["--color", "--json"], false],
])("status honours %s", async (_, isTTY, variables, flags, hasColor) => {
  const org = await testOrg();
  await org.submit();
  const env = { ...(await deploy(org)), ...variables };
  const { stdout } = await runCommand(["status", ...flags], { env, isTTY });
  expect([stdout.includes("Build it"), stdout.includes("\x1b[")]).toEqual([true, hasColor]);
});

describe("statusline", () => {
  const line = async (env) => {
    const { code, stdout, stderr } = await runCommand(["statusline"], { env });
    expect([code, stderr]).toEqual([0, ""]);
    return stdout;
  };

  it("tells what needs a person, what runs, and the spend", async () => {
    expect(await line(await deploy((await busyOrg()).org))).toBe(
      "downbeat 1 needs you · 3 running · 2 goals, 2/30 tasks · $0.00/$200\n",
    );
    expect(await line(await deploy(await testOrg()))).toBe("downbeat idle · $0.00/$200\n");
  });

  it("prints nothing where there is no org", async () => {
    expect(await line({ DOWNBEAT_HOME: tempDir() })).toBe("");
  });

  it("gives up on an org that does not answer, and says so", async () => {
    const { url } = await httpServer(() => undefined);
    expect(await line({ DOWNBEAT_URL: url, DOWNBEAT_TOKEN: "dummy" })).toBe(
      "downbeat no answer · see downbeat status\n",
    );
  });
});
