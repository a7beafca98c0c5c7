import type { Version3Models } from "jira.js/version3";
import * as z from "zod";
import { editOrAdd } from "../connector/edit-or-add.ts";
import { unless } from "../connector/trouble.ts";
import type { ThreadComment, ThreadId, Tracker } from "../kernel/core/tracker.ts";
import { heading } from "../markup/blocks.ts";
import { describeReply, describeStatus } from "../markup/status.ts";
import { addressedIn } from "../tickets/addressee.ts";
import { allPages, checked, type JiraClient } from "./client.ts";
import { mentionsIn } from "./mentions.ts";
import { looksOurs, OPENING, PROPERTY, Properties } from "./own-comments.ts";
import { personIn, User } from "./people.ts";
import { adfToMarkdown } from "./read-adf.ts";
import { renderAdf } from "./write-adf.ts";

/** Jira gives the properties of this many comments at once. */
const MAX_IDS = 1000;
/** In a service desk, a comment without this goes to the customer. */
const INTERNAL = { key: "sd.public.comment", value: { internal: true } };

const WithId = z.object({ id: z.string() });
const Comment = WithId.extend({
  author: User.nullish(),
  body: z.unknown(),
  visibility: z.object({}).nullish(),
  /** Of a threaded reply. Atlassian's description of the API leaves it out. */
  parentId: z
    .union([z.string(), z.number().transform(String)])
    .optional()
    .catch(undefined),
}).transform((comment) => ({
  ...comment,
  document: comment.body,
  body: adfToMarkdown(comment.body),
}));
type Comment = z.infer<typeof Comment>;
const Comments = z.object({ comments: z.array(Comment), total: z.number() });
const WithProperties = z.object({ values: z.array(WithId.extend({ properties: Properties })) });
const Marker = z.object({ for: z.string() });

/** One of our comments. */
interface Writing {
  thread: ThreadId;
  purpose: string;
  body: Version3Models.Document;
}

/** A comment that is restricted to a role or a group is left out, since more people see a goal. */
export async function readComments(client: JiraClient, thread: ThreadId): Promise<ThreadComment[]> {
  return (await list(client, thread))
    .filter(({ body, visibility }) => !looksOurs(body) && !visibility)
    .map(({ author, body }) => ({ author: personIn(author), body, pictures: [] }));
}

export function addressedAt(client: JiraClient): Tracker["spellOut"] {
  return addressedIn({
    list: async (thread) =>
      (await list(client, thread)).map(({ parentId, author, ...rest }) => ({
        ...rest,
        parent: parentId,
        author: personIn(author),
        isOurs: looksOurs(rest.body),
      })),
    mentionsIn: ({ document }) => mentionsIn(client, document),
  });
}

export function ownComments(
  client: JiraClient,
): Pick<Tracker, "statusText" | "showStatus" | "showReply"> {
  return {
    statusText: (report) => JSON.stringify(renderAdf(describeStatus(report))),

    async showStatus(thread, { goal, text, known }) {
      const writing = { thread, purpose: `status ${goal}`, body: JSON.parse(text) };
      return await editOrAdd(known, {
        edit: (id) => edit(client, id, writing),
        find: () => find(client, writing),
        add: () => add(client, writing),
      });
    },

    async showReply(thread, reply) {
      const body = renderAdf([heading(OPENING), ...describeReply(reply)]);
      const writing = { thread, purpose: `reply ${reply.key}`, body };
      if ((await find(client, writing)) === undefined) await add(client, writing);
    },
  };
}

function list(client: JiraClient, thread: ThreadId): Promise<Comment[]> {
  return allPages(async (startAt) => {
    const page = { issueIdOrKey: thread, orderBy: "created", maxResults: 100, startAt };
    const { comments, total } = await checked(Comments, client.comments.getComments(page));
    return { values: comments, total };
  });
}

/** Anyone can set our property, and could then change the comment that we took for ours. */
async function find(client: JiraClient, { thread, purpose }: Writing): Promise<string | undefined> {
  const alike = (await list(client, thread)).filter(({ body }) => looksOurs(body));
  if (alike.length === 0) return undefined;
  const { accountId } = await checked(User, client.myself.getCurrentUser());
  const ids = alike
    .filter(({ author }) => author?.accountId === accountId)
    .map(({ id }) => Number(id));
  if (ids.length === 0) return undefined;
  const asked = { ids: ids.slice(-MAX_IDS), expand: "properties" };
  const { values } = await checked(WithProperties, client.comments.getCommentsByIds(asked));
  return values.find(({ properties }) =>
    properties.some(
      ({ key, value }) => key === PROPERTY && Marker.safeParse(value).data?.for === purpose,
    ),
  )?.id;
}

async function add(client: JiraClient, writing: Writing): Promise<string> {
  const { thread: issueIdOrKey, body: comment } = writing;
  const asked = { issueIdOrKey, comment, properties: propertiesOf(writing) };
  return (await checked(WithId, client.comments.addComment(asked))).id;
}

/** False if it is gone. */
async function edit(client: JiraClient, id: string, writing: Writing): Promise<boolean> {
  const { thread: issueIdOrKey, body } = writing;
  const asked = { issueIdOrKey, id, body, properties: propertiesOf(writing) };
  const edited = await checked(WithId, client.comments.updateComment(asked)).catch(unless(404));
  return edited !== undefined;
}

/** It is internal in every project, since an issue can be moved into a service desk. */
function propertiesOf({ purpose }: Writing): Version3Models.EntityProperty[] {
  return [{ key: PROPERTY, value: { for: purpose } }, INTERNAL];
}
