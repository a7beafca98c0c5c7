import { type Client, listAll } from "../../shared/protocol/client.ts";
import { type BenchCase, MAX_BENCH_CASES } from "../../shared/protocol/experiment.ts";
import { UsageError } from "../errors.ts";
import { chooseGoals } from "./suite.ts";

/** The org's own cases, newest first, as the goals of a bench. */
export async function readOrgCases(
  api: Client,
  wanted: string[] | undefined,
): Promise<BenchCase[]> {
  const all = await listAll(api.listCases, {});
  if (all.length === 0)
    throw new UsageError("The org has no cases. Add some with `downbeat evals add --history 20`.");
  const cases: BenchCase[] = [];
  for (const { id } of wanted ? chooseGoals(all, wanted) : all.slice(0, MAX_BENCH_CASES)) {
    const { intent, repo, base, assignee, check } = await api.getCase({ params: { id } });
    cases.push({ id, intent, repo, base, assignee, check });
  }
  return cases;
}
