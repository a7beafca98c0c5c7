import {
  type HookResult,
  handled,
  ignored,
  refused,
  type ServiceCall,
} from "../kernel/core/connector.ts";
import { transact } from "../kernel/core/transact.ts";
import { announce } from "../kernel/org/announce.ts";
import type { Hook, HookEventOf } from "../ledger/rows/hook.ts";
import { type Repo, Repos } from "../ledger/rows/org.ts";
import { readCommand } from "../markup/read-command.ts";
import { findLabel, findReviews, type Look, TOUCHED_EVERY_MS } from "./catch-up.ts";
import { mergeRequestFrom } from "./forge.ts";
import { knownId, openProject } from "./project.ts";
import { FOUND, pathOf, reposOn } from "./settings.ts";
import { issueOf } from "./threads.ts";
import { gitLabTracker, readIssue } from "./tracker.ts";

const MAY_BE_REVIEW = /^(note|merge_request\.update)/;
const BARE_VERB = /^(cancel|retry|approve|deny)$/i;
const CONFIDENTIAL =
  "This issue is confidential, and its words would reach a merge request that others can read. " +
  "Open an issue that is not, or make the project private.";

/** The repository that a delivery is about. */
export async function routeHook(call: ServiceCall, hook: Hook): Promise<Repo | HookResult> {
  const { repository, signal, event } = hook;
  if (repository === undefined) return ignored("It names no project.");
  const { id, fullName } = repository;
  const repos = reposOn(call);
  const repo =
    repos.find((one) => knownId(one) === id) ??
    repos.find(({ url }) => pathOf(call.config, url)?.toLowerCase() === fullName.toLowerCase());
  if (repo === undefined)
    return ignored(`${fullName} is not registered. See \`downbeat repo add\`.`);
  const look = await lookAt(call, repo);
  if (look.project.id !== id) return ignored(`${fullName} is another project than ${repo.name}.`);

  if (signal?.kind === "labeled" && !hook.id.includes(FOUND))
    return await lookForLabel(look, signal);
  if (signal?.kind === "stirred" && signal.head === undefined && MAY_BE_REVIEW.test(event)) {
    const request = await mergeRequestFrom(look.project, signal.branches[0] ?? "");
    if (request?.state === "opened") await findReviews(look, request.iid);
  }
  const isAsking = signal?.kind === "labeled" || signal?.kind === "commented";
  return (isAsking && (await keepConfidential(look, signal, hook))) || look.repo;
}

async function lookForLabel(
  look: Look,
  { number, at }: HookEventOf<"labeled">,
): Promise<HookResult> {
  return (await findLabel(look, Number(issueOf(number)), at - TOUCHED_EVERY_MS))
    ? handled("It led to a `label` event.")
    : ignored("The issue has no new label.");
}

/** Opens the project, and follows it if it has moved, of which its webhooks say nothing. */
export async function lookAt(call: ServiceCall, repo: Repo): Promise<Look> {
  const { ports, config } = call;
  const project = await openProject(call, repo);
  const hasMoved = pathOf(config, repo.url)?.toLowerCase() !== project.path.toLowerCase();
  if (!hasMoved && knownId(repo) === project.id) return { call, repo, project };
  const url = hasMoved ? `${config.gitlab.url}/${project.path}.git` : repo.url;
  const linked = await transact(ports, async (command) => {
    const current = await command.get(Repos, repo.name);
    if (current?.url !== repo.url) return current ?? repo;
    const next = { ...current, url, atForge: { id: project.id, url } };
    command.put(Repos, next);
    if (hasMoved) announce(command, "repo.changed", repo.name, `GitLab has it as ${project.path}`);
    return next;
  });
  return { call, repo: linked, project };
}

/** A goal's words reach its merge request and its commits, which no setting keeps confidential. */
async function keepConfidential(
  { call, project }: Look,
  signal: HookEventOf<"labeled" | "commented">,
  { identity }: Hook,
): Promise<HookResult | undefined> {
  const { number, sender } = signal;
  if (project.isPrivate || issueOf(number) === undefined) return undefined;
  const command = signal.kind === "commented" ? readCommand(signal.text) : "";
  if (command === undefined || BARE_VERB.test(command)) return undefined;
  if (!(await readIssue(project, number)).confidential) return undefined;
  const tracker = gitLabTracker(project, call);
  if ((await tracker.account(sender)).canWrite)
    await tracker.showReply(number, { key: identity.slice(0, 20), reason: CONFIDENTIAL });
  return refused(CONFIDENTIAL);
}
