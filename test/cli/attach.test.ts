import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { png } from "../support/png.ts";
import { Project } from "../support/project.ts";

it("hands each agent of a goal its pictures, outside the checkout", async () => {
  const project = new Project();
  project.write({ "../Écran 1;$(x).PNG": png(30, 20, 2_900_000), "../other.jpg": png(5, 6) });
  const kept = project.outside("kept");
  const work = `cat "$TMPDIR"/picture-1-Écran-1-x-.png > '${kept}'; echo done > work.txt`;
  await project.init(project.scripted({ work: { goal: work } }));
  const attach = ["../Écran 1;$(x).PNG", "../other.jpg", "../other.jpg"];
  const flags = attach.flatMap((path) => ["--attach", path]);
  const goal = await project.json("run", "Match it", "--assignee=dev", ...flags);

  expect(goal.status).toBe("done");
  expect(readFileSync(kept).equals(png(30, 20, 2_900_000))).toBe(true);
  expect(project.git("diff", "--name-only", "HEAD", goal.branch)).toBe("work.txt");
  const briefs = project.briefs();
  expect(briefs.map(({ kind, pictures }) => [kind, pictures.length])).toEqual([
    ["work", 2],
    ["judge", 2],
  ]);
  expect(briefs[1].pictures[1]).toMatchObject({ name: "other.jpg", mediaType: "image/png" });
  expect(briefs[1].prompt).toContain(briefs[1].pictures[1].path);
  expect((await project.cli("show", goal.id)).stdout).toContain("other.jpg (5 by 6)");
}, 60_000);

it("refuses what is past a limit, by its name, and records no goal", async () => {
  const project = new Project();
  const many = Object.fromEntries([...Array(11).keys()].map((n) => [`${n}.png`, png(n + 1, 1)]));
  project.write({
    ...many,
    "a.png": png(1, 1, 2_000_000),
    "b.png": png(2, 2, 2_000_000),
    "wide.png": png(8001, 1),
    "logo.svg": "<svg/>",
  });
  await project.init(project.scripted({}));

  for (const [paths, message] of [
    [Object.keys(many), "10.png is past the limit of 10 pictures"],
    [["a.png", "b.png"], "b.png takes the pictures over the limit of 3 MB in all"],
    [["/dev/zero"], "/dev/zero is over the limit of 3 MB"],
    [["wide.png"], "wide.png is 8001 by 1 pixels"],
    [["logo.svg"], "logo.svg is not a PNG, JPEG, GIF or WebP image"],
    [["gone.png"], "Cannot read gone.png: there is no such file"],
  ]) {
    const flags = paths.map((path) => `--attach=${path}`);
    expect((await project.cli("submit", "Do it", ...flags)).stderr).toContain(message);
  }
  expect((await project.cli("status")).stdout).not.toContain("Do it");
}, 60_000);
