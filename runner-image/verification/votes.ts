import { type JudgeResult, saysYesTo } from "../../shared/protocol/results.ts";
import type { AgentSpec } from "../../shared/protocol/runner.ts";

/** Nearer to the threshold than this, a cheap judge's score could as well be on its other side. */
const CHEAP_MARGIN = 0.1;
const MAX_ISSUES = 100;

/** What a panel holds a change to. */
interface Terms {
  criteria: string[];
  /** The paths of its declared edits. */
  edits: string[];
  threshold: number;
}

type Question = (judge: JudgeResult) => boolean;

/** A task with no criteria is judged by whether the change does what the task asks. */
export function criteriaOf({ facts: { task } }: AgentSpec): string[] {
  return task.criteria.length > 0 ? task.criteria : ["The change does what its task asks."];
}

/** Whether a cheap judge's verdict is clear enough to need no other. */
export function standsAlone(result: JudgeResult, threshold: number): boolean {
  // In floating point, 0.85 - 0.75 is just under 0.1, and 0.8 - 0.7 just over.
  const distance = Number(Math.abs(result.score - threshold).toFixed(9));
  return result.issues.length === 0 && !result.faultyScenario && distance > CHEAP_MARGIN;
}

/** A judge that finds a criterion unmet has said no, whatever else it says. */
export function withUnmet(criteria: string[], result: JudgeResult): JudgeResult {
  const unmet = criteria.filter((_, at) => !meets(at)(result));
  if (!result.pass || unmet.length === 0) return result;
  const issues = [...unmet.map(notMet), ...result.issues].slice(0, MAX_ISSUES);
  return { ...result, pass: false, issues };
}

/** So has a judge that refuses a declared edit. */
export function withRefused(edits: { path: string }[], result: JudgeResult): JudgeResult {
  const refusals = (result.edits ?? [])
    .filter(({ path, accepted }) => !accepted && edits.some((edit) => edit.path === path))
    .map(({ path, reason = "" }) => `The edit to ${path} is not accepted. ${reason}`.trim());
  if (refusals.length === 0) return result;
  return { ...result, pass: false, issues: [...refusals, ...result.issues].slice(0, MAX_ISSUES) };
}

/** Work that passes keeps what each judge listed, even a judge that was outvoted or overruled. */
export function withAllIssues(verdict: JudgeResult, heard: JudgeResult[]): JudgeResult {
  if (!verdict.pass) return verdict;
  const issues = new Set([verdict, ...heard].flatMap((judge) => judge.issues));
  return { ...verdict, issues: [...issues].slice(0, MAX_ISSUES) };
}

/** Whether the verdict hangs on a tie. No tie matters once any question is lost. */
export function isTied(terms: Terms, panel: JudgeResult[]): boolean {
  const least = Math.min(...questionsOn(terms).map((question) => lead(question, panel)));
  const isEditTied = terms.edits.some((path) => lead(acceptsEdit(path), panel) === 0);
  return least === 0 || (least > 0 && isEditTied);
}

/** Each criterion and edit, and the whole change, needs a majority. `strong` decides only ties. */
export function countVotes(terms: Terms, panel: JudgeResult[], strong?: JudgeResult): JudgeResult {
  const carries = (question: Question): boolean => {
    const ahead = lead(question, panel);
    return ahead === 0 ? strong !== undefined && question(strong) : ahead > 0;
  };
  const pass = questionsOn(terms).every(carries);
  const all = strong === undefined ? panel : [strong, ...panel];
  const winners = all.filter((judge) => accepts(terms)(judge) === pass);
  // A plain no counts against each criterion, but does not tell the author that each is unmet.
  const unmet = terms.criteria
    .filter((_, at) => !carries(meets(at)) && all.some(denies(at)))
    .map(notMet);
  const issues = new Set([...unmet, ...winners.flatMap((judge) => judge.issues)]);
  const doubts = all.flatMap(({ faultyScenario }) => faultyScenario ?? []);
  return {
    pass,
    score: median(all.map(({ score }) => score)),
    summary: winners[0]?.summary ?? "",
    issues: [...issues].slice(0, MAX_ISSUES),
    edits: terms.edits
      .filter((path) => carries(acceptsEdit(path)))
      .map((path) => ({ path, accepted: true })),
    faultyScenario: doubts.find(
      ({ id }) => 2 * doubts.filter((other) => other.id === id).length > all.length,
    ),
  };
}

function questionsOn(terms: Terms): Question[] {
  return [accepts(terms), ...terms.criteria.map((_, at) => meets(at))];
}

function accepts({ threshold }: Terms): Question {
  return ({ pass, score }) => pass && score >= threshold;
}

function denies(at: number): Question {
  return ({ criteria = [] }) => criteria.some(({ number, met }) => number === at + 1 && !met);
}

/** Where a judge is silent on a criterion, its verdict is its vote. */
function meets(at: number): Question {
  return (judge) =>
    judge.criteria?.some(({ number }) => number === at + 1) ? !denies(at)(judge) : judge.pass;
}

/** Here silence is no yes. */
function acceptsEdit(path: string): Question {
  return (judge) => saysYesTo(judge, path);
}

function lead(question: Question, panel: JudgeResult[]): number {
  return 2 * panel.filter(question).length - panel.length;
}

function notMet(criterion: string): string {
  return `This criterion is not met: ${criterion}`;
}

/** The lower of two middles. */
function median(scores: number[]): number {
  return scores.toSorted((a, b) => a - b)[Math.floor((scores.length - 1) / 2)] ?? 0;
}
