import { downloadPicture } from "../connector/fetch.ts";
import { isNamed } from "../connector/names.ts";
import { unless } from "../connector/trouble.ts";
import type { ServiceCall } from "../kernel/core/connector.ts";
import type { ThreadId, Ticket, Tracker } from "../kernel/core/tracker.ts";
import type { LinearSettings } from "../protocol/linear.ts";
import { readTypedCommand } from "../tickets/command.ts";
import { moveThrough, type Position } from "../tickets/states.ts";
import type { LinearClient } from "./client.ts";
import { commentsAt, personBehind } from "./comments.ts";
import { ATTACH, ISSUE, type Issue, MOVE, USER } from "./operations.ts";
import { LINEAR } from "./service.ts";
import { isUpload, uploadsIn } from "./uploads.ts";

const CLOSED = ["completed", "canceled", "duplicate"];

/** A thread's id is its issue's UUID, which stays the same when the issue goes to another team. */
export function linearTracker(client: LinearClient, { config, signal }: ServiceCall): Tracker {
  const settings = config.linear;
  return {
    ...commentsAt(client, settings),
    commandIn: readTypedCommand,
    // A team's guests read its issues, as do members who have no access to the code.
    isPrivate: async () => false,
    ticket: async (id) => ticketOf((await client.run(ISSUE, { id })).issue, settings),
    showMilestone: moveThrough({ ...LINEAR, ...settings }, (id) => positionOf(client, id)),

    async account(id) {
      const { user } = (await client.run(USER, { id }).catch(unless(404))) ?? {};
      return user?.active && !user.guest && !user.app ? { email: user.email } : {};
    },

    async download({ url }) {
      if (!isUpload(url, settings)) throw new Error("it was not uploaded to Linear");
      const headers = { authorization: await client.authorization() };
      return await downloadPicture(LINEAR.title, url, { signal, headers });
    },

    async showPull(issueId, { number, url }) {
      // An issue has one attachment for each address.
      await client.run(ATTACH, { input: { issueId, url, title: `Pull request ${number}` } });
    },
  };
}

function ticketOf(issue: Issue, settings: LinearSettings): Ticket {
  const { title, url, labels, project, team, creator, botActor } = issue;
  const body = issue.description ?? "";
  const externalUser = issue.externalUserCreator ?? issue.asksExternalUserRequester;
  const isLabelled = labels.nodes.some(({ name }) => isNamed(name, settings.label));
  const isGiven = [issue.assignee, issue.delegate].some(
    (one) => one && one.id === settings.assignee,
  );
  return {
    title,
    body,
    url,
    pictures: uploadsIn(body, settings),
    isOpen: isOpen(issue),
    isAssigned: isLabelled || isGiven,
    author: personBehind({ user: creator, botActor, externalUser }),
    places: [project?.name ?? [], team.key, team.name].flat(),
  };
}

/** An issue in the trash is archived too. */
function isOpen({ state, archivedAt }: Issue): boolean {
  return archivedAt === null && !CLOSED.includes(state.type);
}

async function positionOf(client: LinearClient, id: ThreadId): Promise<Position> {
  const { issue } = await client.run(ISSUE, { id });
  const exits = issue.team.states.nodes.map(({ id: stateId, name }) => ({
    name,
    take: () => client.run(MOVE, { id, input: { stateId } }),
  }));
  return { state: issue.state.name, isOpen: isOpen(issue), exits: async () => exits };
}
