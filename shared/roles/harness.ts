import { BRIEF_KINDS } from "../protocol/brief.ts";
import type { Config } from "../protocol/config.ts";
import type { OutcomeKind } from "../protocol/done.ts";
import { Harness, type PageName } from "../protocol/harness.ts";
import type { BriefKind } from "../protocol/results.ts";
import type { Role } from "../protocol/role.ts";
import analyst from "./harness/analyst.md";
import checklist from "./harness/checklist.md";
import confidentialPage from "./harness/confidential.md";
import contracts from "./harness/contracts.md";
import evolve from "./harness/evolve.md";
import integrate from "./harness/integrate.md";
import judge from "./harness/judge.md";
import judgeDocument from "./harness/judge-document.md";
import learn from "./harness/learn.md";
import oracle from "./harness/oracle.md";
import plan from "./harness/plan.md";
import pm from "./harness/pm.md";
import style from "./harness/style.md";
import tools from "./harness/tools.md";
import work from "./harness/work.md";
import write from "./harness/write.md";
import { BUILT_IN_ROLES } from "./roles.ts";

const PAGES: Record<PageName, string> = {
  ...{ plan, work, judge, integrate, tools, style, checklist },
  ...{ write, "judge-document": judgeDocument, oracle, contracts, pm, analyst, learn, evolve },
};

/** Exported versions are checked against the first harness's checklist, which must not change. */
export const FIRST_HARNESS: Harness = Harness.parse({
  pages: Object.fromEntries(Object.entries(PAGES).map(([name, text]) => [name, text.trim()])),
  roles: {},
});

/** The evolver has no page but its own, which it cannot change. */
const FOR_CODE: Record<BriefKind, PageName[]> = {
  plan: ["plan", "tools"],
  work: ["work", "style", "checklist", "tools"],
  oracle: ["oracle", "tools"],
  judge: ["judge", "checklist", "tools"],
  integrate: ["integrate", "tools"],
  learn: ["learn"],
  evolve: ["evolve"],
};
const FOR_DOCUMENTS: typeof FOR_CODE = {
  ...FOR_CODE,
  work: ["write", "tools"],
  judge: ["judge", "judge-document", "tools"],
};

export function pagesFor(kind: BriefKind, outcome: OutcomeKind = "code"): PageName[] {
  return (outcome === "code" ? FOR_CODE : FOR_DOCUMENTS)[kind];
}

export function instructionsFor(
  { pages }: Harness,
  { kind, outcome, confidential }: { kind: BriefKind; outcome: OutcomeKind; confidential?: true },
  { name, prompt }: Role,
  { verification }: Config,
): string {
  const optional = BRIEF_KINDS[kind].manages && verification.contracts ? [pages.contracts] : [];
  const own = prompt === undefined ? [] : [`## Your role: ${name}\n\n${prompt}`];
  // It is no page of the harness, so that no version can leave it out.
  const privacy = confidential ? [confidentialPage.trim()] : [];
  const common = pagesFor(kind, outcome).map((page) => pages[page]);
  return [...common, ...optional, ...own, ...privacy].join("\n\n");
}

/** A built-in role as a version has it. */
export function tune(role: Role, { pages, roles }: Harness): Role {
  if (!BUILT_IN_ROLES.some(({ name }) => name === role.name)) return role;
  const prompt = role.name === "pm" || role.name === "analyst" ? pages[role.name] : undefined;
  return { ...role, ...roles[role.name], prompt };
}
