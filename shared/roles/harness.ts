import type { Config } from "../protocol/config.ts";
import type { OutcomeKind } from "../protocol/done.ts";
import type { BriefKind } from "../protocol/results.ts";
import type { Role } from "../protocol/role.ts";
import checklist from "./harness/checklist.md";
import contracts from "./harness/contracts.md";
import integrate from "./harness/integrate.md";
import judge from "./harness/judge.md";
import judgeDocument from "./harness/judge-document.md";
import oracle from "./harness/oracle.md";
import plan from "./harness/plan.md";
import style from "./harness/style.md";
import tools from "./harness/tools.md";
import work from "./harness/work.md";
import write from "./harness/write.md";

export const HARNESS_VERSION = "v1";

const FOR_CODE: Record<BriefKind, string[]> = {
  plan: [plan, tools],
  work: [work, style, checklist, tools],
  oracle: [oracle, tools],
  judge: [judge, checklist, tools],
  integrate: [integrate, tools],
};
const FOR_DOCUMENTS = { ...FOR_CODE, work: [write, tools], judge: [judge, judgeDocument, tools] };

export function instructionsFor(
  kind: BriefKind,
  outcome: OutcomeKind,
  { name, prompt }: Role,
  { verification }: Config,
): string {
  const pages = (outcome === "code" ? FOR_CODE : FOR_DOCUMENTS)[kind];
  const plans = kind === "plan" || kind === "integrate";
  const optional = plans && verification.contracts ? [contracts] : [];
  const own = prompt === undefined ? [] : [`## Your role: ${name}\n\n${prompt}`];
  return [...pages, ...optional, ...own].map((page) => page.trim()).join("\n\n");
}
