import type { Goal } from "../../ledger/rows/goal.ts";
import type { MessageView } from "../../protocol/message.ts";
import type { Phase } from "../../protocol/services.ts";
import type { Hold, TaskView } from "../../protocol/task.ts";

/**
 * An issue, a ticket, a chat's thread or a pull request's discussion, such as `ENG-42`. A pull
 * request's is its number, which no issue of its repository may have as its id. At a tracker that is no
 * forge, an id names one thread in the whole service, for good.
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
  /** At a tracker that is no forge: the names of its channel, project or team, narrowest first. */
  places?: string[];
}

/** What a service says of one of its users. */
export interface Account {
  /** Whether they may write the repository's code, which only its forge can say. */
  canWrite?: boolean;
  /** Only if the service vouches for it, and they are no guest. */
  email?: string;
}

/** An answer to a command that was not carried out. */
export interface Reply {
  key: string;
  reason: string;
  /** Set if `reason` is a question: each answer, and the command that gives it. */
  choices?: { label: string; command: string }[];
}

/** A turn in a goal's course that its people should not miss. */
export interface Milestone {
  /** The same each time that this one is shown. */
  key: string;
  phase: Phase;
  /** That of the goal's milestone before it, which may be the same, if that is known to be shown. */
  previous?: Phase;
  /** What the tracker gave back for the milestone before it, such as where it left the ticket. */
  memo?: string;
  /** What waits for a person, even while other tasks of the goal go on. */
  hold?: Hold;
}

export interface ThreadComment {
  author?: string;
  body: string;
  pictures: PictureLink[];
}

/**
 * All that a service may be told of a goal. It is made of views, which have no hidden scenario.
 * Unless the place is private, their holds and reasons quote no output either.
 */
export interface GoalReport {
  goal: TaskView;
  /** All the tasks below the goal, in order. */
  tasks: TaskView[];
  lastRepair?: TaskView;
  /** The task whose question or approval is put to people now, even while others go on. */
  asking?: TaskView;
  /** Without its text, which may not have been written for the public. */
  lastMessage?: Pick<MessageView, "from" | "readBy">;
  issue: Goal["issue"];
  /** The latest commit of ours on its branch. */
  head?: string;
}

/**
 * A service's threads, or at a forge one repository's. A call that fails throws a `ServiceError`, and
 * may have had its effect. `test/contracts/tracker.ts` is the contract.
 */
export interface Tracker {
  account(person: string): Promise<Account>;
  /**
   * Whether only operators, or people who may read the private code, can read this thread. With
   * none given, the same of the pull requests.
   */
  isPrivate(thread?: ThreadId): Promise<boolean>;
  ticket(thread: ThreadId): Promise<Ticket>;
  /** Oldest first, without Downbeat's own. */
  comments(thread: ThreadId): Promise<ThreadComment[]>;
  /** It may stop reading once the content is over the limit for pictures. */
  download(picture: PictureLink): Promise<Uint8Array>;
  /** What a comment asks of Downbeat, unless it only quotes a command. */
  commandIn(comment: string): string | undefined;
  /**
   * A webhook's text as Downbeat should read it, as with people's names for their ids. Its command
   * stays one. Undefined if the service shows that it is meant for somebody else.
   */
  spellOut?(text: string, comment: { thread: ThreadId; id?: string }): Promise<string | undefined>;
  /** In the service's markup, in which people's and agents' words stay text and mention nobody. */
  statusText(report: GoalReport): string;
  /** Posts or edits a goal's one status comment, and gives its id. `known` saves a search for it. */
  showStatus(
    thread: ThreadId,
    status: { goal: string; text: string; known?: string },
  ): Promise<string>;
  /** Once for each `key`. */
  showReply(thread: ThreadId, reply: Reply): Promise<void>;
  /** Does what an edit of the status does not, such as a message that notifies, or a move of the ticket. It must be safe to repeat. */
  showMilestone?(
    thread: ThreadId,
    milestone: Milestone,
    report: GoalReport,
  ): Promise<Milestone["memo"]> | Promise<void>;
  /** Lists the goal's pull request among the ticket's links, once however often it is called. */
  showPull?(thread: ThreadId, pull: { number: number; url: string }): Promise<void>;
}
