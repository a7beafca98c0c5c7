import { downloadPicture } from "../connector/fetch.ts";
import { isNamed } from "../connector/names.ts";
import { unless } from "../connector/trouble.ts";
import type { ServiceCall } from "../kernel/core/connector.ts";
import { digest } from "../kernel/core/digest.ts";
import type { PictureLink, ThreadComment, Ticket, Tracker } from "../kernel/core/tracker.ts";
import type { JiraSettings } from "../protocol/jira.ts";
import { readTypedCommand } from "../tickets/command.ts";
import { moveThrough } from "../tickets/states.ts";
import { API, checked, type JiraClient } from "./client.ts";
import { addressedAt, ownComments, readComments } from "./comments.ts";
import { type Attachment, type Issue, isOpen, positionOf, readIssue } from "./issues.ts";
import { personIn, User } from "./people.ts";
import { linkById, readLink } from "./picture-links.ts";
import { adfToMarkdown } from "./read-adf.ts";
import { JIRA } from "./service.ts";

export function jiraTracker(client: JiraClient, { config, signal }: ServiceCall): Tracker {
  const settings = config.jira;
  return {
    ...ownComments(client),
    commandIn: readTypedCommand,
    spellOut: addressedAt(client),
    ticket: async (thread) => ticketOf(await readIssue(client, thread), client.site, settings),
    showMilestone: moveThrough({ ...JIRA, ...settings }, (thread) => positionOf(client, thread)),

    comments: async (thread) => [
      ...(await readComments(client, thread)),
      ...othersPictures(await readIssue(client, thread)),
    ],

    async account(accountId) {
      const user = await checked(User, client.users.getUser({ accountId })).catch(unless(403, 404));
      const isMember = user?.active && user.accountType === "atlassian";
      return isMember && user.emailAddress ? { email: user.emailAddress } : {};
    },

    // Even an internal note is read by all who may browse the project, and mailed to its watchers.
    isPrivate: async () => false,

    async download(picture) {
      const id = encodeURIComponent(await attachmentOf(client, picture));
      // `jira.js` would read all of it, whatever its size. A redirect would lead to another host,
      // which a firewall may not allow.
      const url = `${client.apiUrl}${API}/attachment/content/${id}?redirect=false`;
      const headers = { authorization: await client.authorization() };
      return await downloadPicture(JIRA.title, url, { signal, headers });
    },

    async showPull(thread, { number, url }) {
      // An issue has one link for each `globalId`, which is at most 255 characters.
      await client.links.createOrUpdateRemoteIssueLink({
        issueIdOrKey: thread,
        globalId: `downbeat=${digest(url)}`,
        object: { url, title: `Pull request ${number}` },
      });
    },
  };
}

function ticketOf(issue: Issue, site: string, { label, assignee }: JiraSettings): Ticket {
  const { summary, description, labels, project, components } = issue.fields;
  const author = authorOf(issue);
  const isGiven = assignee !== undefined && issue.fields.assignee?.accountId === assignee;
  return {
    title: summary,
    body: adfToMarkdown(description),
    url: `${site}/browse/${issue.key}`,
    pictures: imagesOf(issue).filter(isBy(author)).map(linkById),
    isOpen: isOpen(issue),
    isAssigned: isGiven || (labels ?? []).some((one) => isNamed(one, label)),
    author: personIn(author),
    places: [
      ...(components ?? []).map(({ name }) => `${project.key}/${name}`),
      project.key,
      project.name,
    ],
  };
}

/** The reporter can be set to anyone. But what an agent raises for a customer is the customer's. */
function authorOf({ fields: { creator, reporter } }: Issue): User | undefined {
  return (reporter?.accountType === "customer" ? reporter : creator) ?? undefined;
}

function imagesOf({ fields }: Issue): Attachment[] {
  return (fields.attachment ?? []).filter(({ mimeType }) => mimeType.startsWith("image/"));
}

function isBy(user: User | undefined): (file: Attachment) => boolean {
  return ({ author }) => author?.accountId === user?.accountId;
}

/** Whoever may comment may attach too, so each picture counts as a comment by its author. */
function othersPictures(issue: Issue): ThreadComment[] {
  const isTheTickets = isBy(authorOf(issue));
  return imagesOf(issue)
    .filter((file) => !isTheTickets(file))
    .map((file) => ({
      author: personIn(file.author),
      body: `(attached: ${file.filename})`,
      pictures: [linkById(file)],
    }));
}

async function attachmentOf(client: JiraClient, picture: PictureLink): Promise<string> {
  const { id, issue } = readLink(picture);
  const files = issue === undefined ? [] : imagesOf(await readIssue(client, issue));
  const found = id ?? files.findLast(({ filename }) => filename === picture.name)?.id;
  if (found === undefined) throw new Error("it is not attached to the issue");
  return found;
}
