import * as z from "zod";
import { Commit } from "../../protocol/names.ts";
import type { Table } from "../table.ts";

/** What a baseline found. Commands are named by their hashes, since they can be long. */
export const BaselineResult = z.object({
  /** The beat that ran it, and so installed the dependencies that the cache has for the goal. */
  beat: z.string().optional(),
  /** The commit, if it was green. */
  green: Commit.optional(),
  /** How long each green command took. */
  seconds: z.record(z.string(), z.number()),
  /** Detected checks that the base itself fails, and that the goal's tasks are not held to. */
  redChecks: z.array(z.string()),
  /** The red checks that the goal names. The goal as a whole must pass them. */
  askedChecks: z.array(z.string()).optional(),
  /** The test command exited with 0, and ran no test. */
  ranNoTests: z.literal(true).optional(),
  /** How many tests ran. With known failures, only a lower count shows that a run broke off. */
  tests: z.number().optional(),
  /** The failures that the tests told of, though they exited with 0. */
  hiddenFailures: z.number().optional(),
  /** Patterns of the files that the tests leave behind. */
  leftovers: z.array(z.string()),
});
export type BaselineResult = z.infer<typeof BaselineResult>;

/** The latest run of a repository's commands on a commit, for all goals that start there. */
const Baseline = z.object({
  id: z.string(),
  beat: z.string(),
  /** Set once all of it is green. */
  measure: BaselineResult.optional(),
  measuredAt: z.number().optional(),
});
export type Baseline = z.infer<typeof Baseline>;

export const Baselines: Table<Baseline> = {
  schema: Baseline,
  key: (id) => ({ pk: `baseline#${id}`, sk: "baseline" }),
  id: (baseline) => baseline.id,
};
