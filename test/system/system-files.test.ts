import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { runBeats } from "../support/beats.ts";
import { Project } from "../support/project.ts";

const LOOK = `{
  cat /etc/pip.conf /etc/gitconfig /etc/npmrc /etc/app.key ~/.gitconfig ~/.config/pip/pip.conf
  grep index-url ~/.config/pip/pip.conf
  git ls-remote --get-url short:repo
  cat "$(git config http.sslCAInfo)"
} > seen 2>&1`;

it.each(["bwrap", "srt"])(
  "%s hides the machine's credentials, and keeps its registries",
  async (backend) => {
    const project = new Project();
    project.write({
      "../ca.pem": "The authority\n",
      "../etc/pip.conf": "[global]\nindex-url = https://me:forbidden@pip.test/\n",
      "../etc/npmrc": "//npm.test/:_authToken=forbidden\n",
      "../etc/app.key": "forbidden\n",
      "../etc/gitconfig": `[url "https://forbidden@git.test/"]\ninsteadOf = short:\n[http]\nsslCAInfo = ${project.outside("ca.pem")}\n`,
    });
    chmodSync(project.outside("etc/app.key"), 0o600);
    await project.init({
      ...project.scripted({ work: { goal: `${LOOK}; true` } }),
      sandbox: {
        backend,
        readPaths: [project.outside("script.json"), join(import.meta.dirname, "../support")],
      },
    });
    // With no need of the tests there is no baseline, so the first beat is the work.
    const { id } = await project.json("submit", "Look", "--assignee=dev", "--dod=review");
    // Only the command that runs it sees these files in /etc.
    const mount = 'mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"';
    project.enter = () => ["unshare", "--mount", "sh", "-c", mount, project.outside("etc")];
    const [work] = await runBeats(project, 1);

    const seen = project.git("show", `refs/downbeat/${id}/beats/${work}:seen`);
    expect(seen).not.toContain("forbidden");
    expect(seen.split("\n").slice(-3)).toEqual([
      "index-url = https://pip.test/",
      "https://git.test/repo",
      "The authority",
    ]);
  },
);
