import type { Goal } from "../../ledger/rows/goal.ts";
import type { MessageView } from "../../protocol/message.ts";
import type { TaskView } from "../../protocol/task.ts";

/**
 * An issue, a ticket, a chat's thread or a pull request's discussion, such as `ENG-42`. A pull
 * request's is its number. No two of a repository's threads may have one id, even at two services.
 */
export type ThreadId = string;

/** An image that was uploaded with a text. Its address may hold good for a few minutes only. */
export interface PictureLink {
  name: string;
  url: string;
}

export interface Ticket {
  title: string;
  body: string;
  pictures: PictureLink[];
  url: string;
  isOpen: boolean;
  /** Whether it is marked as Downbeat's work, as by a label. */
  isAssigned: boolean;
  /** Absent for a bot, or a person who has been deleted. */
  author?: string;
}

export interface ThreadComment {
  author?: string;
  body: string;
  pictures: PictureLink[];
}

/**
 * All that a service may be told of a goal. It is made of views, which have no hidden scenario.
 * Where the public can read, their holds and reasons quote no output either.
 */
export interface GoalReport {
  goal: TaskView;
  /** All the tasks below the goal, in order. */
  tasks: TaskView[];
  lastRepair?: TaskView;
  /** Without its text, which may not have been written for the public. */
  lastMessage?: Pick<MessageView, "from" | "readBy">;
  issue: Goal["issue"];
  /** The latest commit of ours on its branch. */
  head?: string;
}

/**
 * One repository's threads at one service. A call that fails throws a `ServiceError`, and may have
 * had its effect. `test/contracts/tracker.ts` is the contract.
 */
export interface Tracker {
  /** Whether this person may start and steer goals. */
  canWrite(person: string): Promise<boolean>;
  isPrivate(): Promise<boolean>;
  ticket(thread: ThreadId): Promise<Ticket>;
  /** Oldest first, without Downbeat's own. */
  comments(thread: ThreadId): Promise<ThreadComment[]>;
  /** It may stop reading once the content is over the limit for pictures. */
  download(picture: PictureLink): Promise<Uint8Array>;
  /** What a comment asks of Downbeat, unless it only quotes a command. */
  commandIn(comment: string): string | undefined;
  /** In the service's markup, in which people's and agents' words stay text and mention nobody. */
  statusText(report: GoalReport): string;
  /** Posts or edits a goal's one status comment, and gives its id. `known` saves a search for it. */
  showStatus(
    thread: ThreadId,
    status: { goal: string; text: string; known?: string },
  ): Promise<string>;
  /** Says why a command was not carried out, once for each `key`. */
  showRefusal(thread: ThreadId, refusal: { key: string; reason: string }): Promise<void>;
}
