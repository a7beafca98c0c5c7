import type { Hook } from "../../ledger/rows/hook.ts";
import type { Repo } from "../../ledger/rows/org.ts";
import type { Person } from "../../protocol/people.ts";
import type { Forge } from "../core/forge.ts";
import type { Tracker } from "../core/tracker.ts";
import type { Kernel } from "../goal/lifecycle.ts";

/** A webhook that is being acted on, in a repository of ours. */
export interface WebhookContext {
  kernel: Kernel;
  repo: Repo;
  hook: Hook;
  /** Whose the sender's account is. */
  person: Person;
  tracker: Tracker;
  /** The repository's, which may be at another service than the thread. */
  forge(): Promise<Forge>;
}
