import type { CiJob } from "../ci/job.ts";
import { readToml, valueAt } from "../formats.ts";
import { joinWords, pickOptions } from "../shell.ts";
import { has, type Tree } from "../tree.ts";
import { type Ecosystem, type Project, sightings } from "./ecosystem.ts";

export const cargo: Ecosystem = { family: "rust", marker: /^Cargo\.toml$/, detect };

/** With these, a run is for a part of the project, or for another machine. */
const PARTIAL =
  /^(-p|--(package|target|manifest-path|no-default-features|no-run|doc|test)|-Z.*)(=|$)/;
const UNSTABLE = /nightly|unstable/;

async function detect(tree: Tree, jobs: CiJob[]): Promise<Project | undefined> {
  if (!has(tree, "Cargo.toml")) return undefined;
  const manifest = await readToml(tree, "Cargo.toml");
  const stable = jobs.filter((job) => !job.isNightly);
  const runs = sightings(stable, /^cargo (\+stable )?(test|nextest run)\b/).filter(
    ({ words }) => !words.some((word) => PARTIAL.test(word) || UNSTABLE.test(word)),
  );
  // A job often tests with no features and then with all, and the second run has the most tests.
  const own = runs.filter(({ job }) => job === runs[0]?.job);
  const seen = own.find(({ words }) => words.includes("--all-features")) ?? own[0];
  const args = seen?.words ?? [];
  const isWhole =
    valueAt(manifest, "workspace") !== undefined &&
    (valueAt(manifest, "workspace", "default-members") === undefined ||
      args.some((word) => /^--(workspace|all)$/.test(word)));
  const options = pickOptions(args, {
    flags: /^--all-features$/,
    valued: isWhole ? /^(--features|-F|--exclude)$/ : /^(--features|-F)$/,
  });
  const isFormatted = sightings(stable, /^cargo fmt .*--check/).length > 0;
  return {
    setup: "cargo fetch",
    test: joinWords("cargo", "test", isWhole ? ["--workspace"] : [], options),
    checks: isFormatted ? ["cargo fmt --all --check"] : [],
    job: (seen ?? sightings(jobs, /^cargo .*\btest\b/)[0])?.job,
  };
}
