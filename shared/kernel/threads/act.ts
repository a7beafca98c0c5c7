import { type Hook, type HookEvent, Hooks } from "../../ledger/rows/hook.ts";
import type { Repo } from "../../ledger/rows/org.ts";
import { type Owed, OwedWork, owedId } from "../../ledger/rows/owed.ts";
import { clip } from "../../protocol/text.ts";
import {
  type Connector,
  type HookResult,
  handled,
  ignored,
  isForge,
  ServiceError,
} from "../core/connector.ts";
import { digest } from "../core/digest.ts";
import type { Forge } from "../core/forge.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import { LEASE_MS, nextTry, withService } from "../core/service-call.ts";
import { transact } from "../core/transact.ts";
import type { Kernel } from "../goal/lifecycle.ts";
import { loadRoster } from "../org/access/roster.ts";
import { loadOrg } from "../org/org.ts";
import { resyncPulls } from "../pulls/resync.ts";
import { fireForHook } from "../routines/hook.ts";
import { actOnComment, FOR_OTHERS, whyIgnored } from "./commands.ts";
import { connect, connectForge, connectorNamed } from "./connect.ts";
import type { Venue, WebhookContext } from "./context.ts";
import { standingAt } from "./people.ts";
import { actOnReview } from "./requests.ts";
import { startFromIssue } from "./start.ts";

/** As long as a service itself would deliver it again. */
const GIVE_UP_MS = 3 * 86_400_000;
const MAX_REASON_CHARACTERS = 1000;

type FromPerson = Extract<HookEvent, { sender: string }>;

/** Acts on one delivery. All that it does is safe to repeat, in case it dies half-way. */
export async function actOnHook(kernel: Kernel, owed: Owed, id: string): Promise<void> {
  const hook = await claim(kernel, owed, id);
  if (hook?.signal === undefined) return;
  const { signal } = hook;
  if (signal.kind === "alerted") return await fireForHook(kernel, id);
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
    const { rest, isChatter }: Partial<HookResult> = isTrouble ? {} : result;
    if (isTrouble && !result.isLasting && now - hook.receivedAt < GIVE_UP_MS) {
      command.put(Hooks, { ...hook, reason });
      command.owe(owed.duty, nextTry(result, owed.tries, now), owed.tries + 1);
    } else if (rest !== undefined) {
      command.put(Hooks, { ...hook, signal: rest, reason });
      command.owe(owed.duty);
    } else {
      const status = isTrouble || result.status === "refused" ? "failed" : result.status;
      if (isChatter) command.delete(Hooks, id);
      else command.put(Hooks, { ...hook, signal: undefined, status, reason });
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
  hook: Hook & { signal: Exclude<HookEvent, { kind: "alerted" }> },
  abort: AbortSignal,
): Promise<HookResult> {
  const { config, repos } = await loadOrg(readerOf(kernel));
  const call = { ports: kernel, config, repos, signal: abort };
  const { signal } = hook;
  const forgeOf = (repo: Repo): Promise<Forge> => connectForge(call, repo);
  if (!isForge(connector)) {
    if (!("sender" in signal)) return ignored(`${connector.title} has no repositories.`);
    const { tracker } = await connect(connector, call);
    const settings = connector.settings(config);
    return await actInThread({ kernel, hook, tracker, settings, forgeOf }, signal);
  }

  const repo = await connector.route(call, hook);
  if ("status" in repo) return repo;
  if (signal.kind === "installed") return handled(`${repo.name} is registered.`);
  if (signal.kind === "stirred") return await resyncPulls(kernel, repo, signal);
  const { tracker } = await connect(connector, call, repo);
  return await actInThread({ kernel, hook, tracker, repo, forgeOf }, signal);
}

async function actInThread(
  place: Venue & Pick<WebhookContext, "kernel" | "hook" | "forgeOf">,
  signal: FromPerson,
): Promise<HookResult> {
  const { kernel, hook, tracker } = place;
  const { number, sender } = signal;
  const isAside = signal.kind === "commented" && tracker.commandIn(signal.text) === undefined;
  const idle = isAside ? await whyIgnored(place, signal) : undefined;
  if (idle !== undefined) return idle;

  const roster = await loadRoster(readerOf(kernel));
  const standing = await standingAt(place, roster, { service: hook.service, id: sender });
  if (standing.kind === "removed") return ignored(`${standing.name} was removed from the org.`);
  if (standing.kind === "stranger") {
    // Anyone in the world may be able to write at a forge, and gets no answer.
    if (place.repo) return ignored(`${sender} has no write permission.`);
    const reason = `The account ${sender} is not among \`${hook.service}.operators\`. An admin can add it.`;
    if (!isAside) await tracker.showReply(number, { key: digest(sender).slice(0, 20), reason });
    return ignored(reason);
  }

  const result = await actForPerson({ ...place, person: standing.person }, signal);
  if (result.status !== "refused") return result;
  const { reason, choices } = result;
  await tracker.showReply(number, { key: hook.identity.slice(0, 20), reason, choices });
  return choices ? handled(`It asked: ${reason}`) : result;
}

async function actForPerson(context: WebhookContext, signal: FromPerson): Promise<HookResult> {
  switch (signal.kind) {
    case "labeled":
      return await startFromIssue(context, signal);
    case "commented": {
      const { tracker } = context;
      const { number: thread, comment: id, text: sent } = signal;
      const text = tracker.spellOut ? await tracker.spellOut(sent, { thread, id }) : sent;
      return text === undefined ? FOR_OTHERS : await actOnComment(context, { ...signal, text });
    }
    case "reviewed":
      return await actOnReview(context, signal);
  }
}
