import { type Hook, type HookEvent, Hooks } from "../../ledger/rows/hook.ts";
import { type Owed, OwedWork, owedId } from "../../ledger/rows/owed.ts";
import { clip } from "../../protocol/text.ts";
import {
  type Connector,
  type HookResult,
  handled,
  ignored,
  ServiceError,
} from "../core/connector.ts";
import type { Forge } from "../core/forge.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { LEASE_MS, nextTry, withService } from "../core/service-call.ts";
import { transact } from "../core/transact.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { loadRoster, memberNamed, toPerson } from "../org/access/roster.ts";
import { loadOrg } from "../org/org.ts";
import { resyncPulls } from "../pulls/resync.ts";
import { actOnComment } from "./commands.ts";
import { connect, connectForge, connectorNamed } from "./connect.ts";
import type { WebhookContext } from "./context.ts";
import { actOnReview } from "./requests.ts";
import { startFromIssue } from "./start.ts";

/** As long as a service itself would deliver it again. */
const GIVE_UP_MS = 3 * 86_400_000;
const MAX_REASON_CHARACTERS = 1000;

/** Acts on one delivery. All that it does is safe to repeat, in case it dies half-way. */
export async function actOnHook(kernel: Kernel, owed: Owed, id: string): Promise<void> {
  const hook = await claim(kernel, owed, id);
  if (hook?.signal === undefined) return;
  const { signal } = hook;
  const connector = connectorNamed(kernel, hook.service);
  const result = await withService(kernel, connector, (abort) =>
    act(kernel, connector, { ...hook, signal }, abort),
  );
  await transact(kernel, async (command) => {
    const { now } = command;
    const [current] = await Promise.all([
      command.get(Hooks, id),
      command.get(OwedWork, owedId(owed.duty)),
    ]);
    if (current?.signal === undefined) return;
    const isTrouble = result instanceof ServiceError;
    const reason = clip(isTrouble ? result.message : result.reason, MAX_REASON_CHARACTERS);
    const rest = isTrouble ? undefined : result.rest;
    if (isTrouble && !result.isLasting && now - hook.receivedAt < GIVE_UP_MS) {
      command.put(Hooks, { ...hook, reason });
      command.owe(owed.duty, nextTry(result, owed.tries, now), owed.tries + 1);
    } else if (rest !== undefined) {
      command.put(Hooks, { ...hook, signal: rest, reason });
      command.owe(owed.duty);
    } else {
      const status = isTrouble || result.status === "refused" ? "failed" : result.status;
      command.put(Hooks, { ...hook, signal: undefined, status, reason });
      command.delete(OwedWork, owedId(owed.duty));
    }
  });
}

/** Puts the owed work off, so that nobody else takes it up meanwhile. */
function claim(
  ports: Ports,
  { duty: action, tries, dueAt }: Owed,
  id: string,
): Promise<Hook | undefined> {
  return transact(ports, async (command) => {
    const owed = await command.get(OwedWork, owedId(action));
    if (owed?.tries !== tries || owed.dueAt !== dueAt) return undefined;
    command.put(OwedWork, { duty: action, dueAt: command.now + LEASE_MS, tries: tries + 1 });
    return await command.get(Hooks, id);
  });
}

async function act(
  kernel: Kernel,
  connector: Connector,
  hook: Hook & { signal: HookEvent },
  abort: AbortSignal,
): Promise<HookResult> {
  const { config, repos } = await loadOrg(readerOf(kernel));
  const call = { ports: kernel, config, repos, signal: abort };
  const repo = await connector.route(call, hook);
  if ("status" in repo) return repo;

  const { signal } = hook;
  if (signal.kind === "installed") return handled(`${repo.name} is registered.`);
  if (signal.kind === "stirred") return await resyncPulls(kernel, repo, signal);

  // The prefix keeps a service's users apart from the names on tokens, which a user could copy.
  const member = memberNamed(
    await loadRoster(readerOf(kernel)),
    `${hook.service}:${signal.sender}`,
  );
  if (member.removedAt !== undefined) return ignored(`${member.name} was removed from the org.`);
  const { tracker, forge } = await connect(connector, call, repo);
  if (!(await tracker.canWrite(signal.sender)))
    return ignored(`${signal.sender} has no write permission.`);
  const findForge = async (): Promise<Forge> => forge ?? (await connectForge(call, repo));
  const person = toPerson(member, "operator");
  const context = { kernel, repo, hook, person, tracker, forge: findForge };
  const result = await actForPerson(context, signal);
  if (result.status === "refused")
    await tracker.showRefusal(signal.number, {
      key: hook.identity.slice(0, 20),
      reason: result.reason,
    });
  return result;
}

function actForPerson(
  context: WebhookContext,
  signal: Extract<HookEvent, { sender: string }>,
): Promise<HookResult> {
  switch (signal.kind) {
    case "labeled":
      return startFromIssue(context, signal);
    case "commented":
      return actOnComment(context, signal);
    case "reviewed":
      return actOnReview(context, signal);
  }
}
