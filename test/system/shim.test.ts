import { expect, it } from "vitest";
import { layOut } from "../../runner-image/sandbox/box.ts";
import { SandboxChoice } from "../../runner-image/sandbox/choice.ts";
import { Confinement } from "../../runner-image/sandbox/confinement.ts";
import { prepareSite } from "../../runner-image/sandbox/site.ts";
import { PROGRAMS } from "../support/project.ts";
import { tempDir } from "../support/temp.ts";

/** Gives a function that runs one step after another in a sandbox. */
function sandbox(choice = {}, { PATH = process.env.PATH, HOME = tempDir() } = {}) {
  const directory = `${tempDir()}/beat`;
  const site = prepareSite({
    choice: SandboxChoice.parse({ backend: "bwrap", ...choice }),
    directory,
    programs: PROGRAMS,
    readable: [],
    env: { PATH, HOME },
  });
  const confinement = new Confinement(site);
  const { checkout: cwd, tmp: TMPDIR, home } = layOut(directory);
  return (command, { timeoutSeconds = 100, env = {}, ...step } = {}) =>
    confinement.run(
      {
        argv: ["sh", "-c", command],
        cwd,
        env: { PATH, TMPDIR, HOME: home, ...env },
        services: [],
        isAgent: false,
        tunnels: [],
        ...step,
      },
      { timeoutSeconds, outputLimit: 1000 },
    );
}

it("starts only an agent beside a broken service, whatever the variables say", async () => {
  const services = [{ name: "db", command: "exit 3", ready: "false", env: {}, timeoutSeconds: 30 }];
  const run = sandbox();
  expect((await run("true", { services, isAgent: true })).exitCode).toBe(0);
  expect((await run("true", { services, env: { DOWNBEAT_BRIEF: "x" } })).exitCode).toBe(1);
});
