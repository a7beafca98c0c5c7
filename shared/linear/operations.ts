import type { LinearDocument } from "@linear/sdk";
import * as z from "zod";
import type { Operation, Page } from "./client.ts";

type Paged = { after?: string };

const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

const Named = z.object({ name: z.string() });
const WithId = z.object({ id: z.string() });
const Present = z.object({}).nullable();
const Writer = WithId.extend({ app: z.boolean(), isMe: z.boolean() }).nullable();
const Succeeded = z.object({ result: z.object({ success: z.literal(true) }) });

function nodesOf<Node>(node: z.ZodType<Node>): z.ZodType<{ nodes: Node[] }> {
  return z.object({ nodes: z.array(node) });
}

function pageOf<Node>(node: z.ZodType<Node>): z.ZodType<Page<Node>> {
  const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullish() });
  return z.object({ nodes: z.array(node), pageInfo });
}

function taking<Variables>(): <Data>(
  query: string,
  data: z.ZodType<Data>,
) => Operation<Variables, Data> {
  return (query, data) => ({ query, data });
}

export const VIEWER = taking<Record<string, never>>()(
  "query Viewer { viewer { id name displayName app } }",
  z.object({
    viewer: WithId.extend({ name: z.string(), displayName: z.string(), app: z.boolean() }),
  }),
);

export const USER = taking<LinearDocument.QueryUserArgs>()(
  "query User($id: String!) { user(id: $id) { email active guest app } }",
  z.object({
    user: z.object({
      email: z.string(),
      active: z.boolean(),
      guest: z.boolean(),
      app: z.boolean(),
    }),
  }),
);

export const USERS_NAMED = taking<Pick<LinearDocument.QueryUsersArgs, "filter">>()(
  "query UsersNamed($filter: UserFilter) { users(first: 1, filter: $filter) { nodes { id } } }",
  z.object({ users: nodesOf(WithId) }),
);

/** Small pages, since a query's cost is the product of its lists' sizes, and is at most 10,000. */
export const TEAMS = taking<Paged>()(
  `query Teams($after: String) {
    teams(first: 25, after: $after) { nodes { key states(first: 100) { nodes { name } } } ${PAGE_INFO} }
  }`,
  z.object({ teams: pageOf(z.object({ key: z.string(), states: nodesOf(Named) })) }),
);

export const ISSUE = taking<LinearDocument.QueryIssueArgs>()(
  `query Issue($id: String!) {
    issue(id: $id) {
      title description url archivedAt
      state { name type }
      team { key name states(first: 100) { nodes { id name } } }
      project { name }
      labels(first: 250) { nodes { name } }
      assignee { id }
      delegate { id }
      creator { id app isMe }
      botActor { type }
      externalUserCreator { id }
      asksExternalUserRequester { id }
    }
  }`,
  z.object({
    issue: z.object({
      title: z.string(),
      description: z.string().nullable(),
      url: z.string(),
      archivedAt: z.string().nullable(),
      state: Named.extend({ type: z.string() }),
      team: Named.extend({ key: z.string(), states: nodesOf(Named.extend(WithId.shape)) }),
      project: Named.nullable(),
      labels: nodesOf(Named),
      assignee: WithId.nullable(),
      delegate: WithId.nullable(),
      creator: Writer,
      botActor: Present,
      externalUserCreator: Present,
      asksExternalUserRequester: Present,
    }),
  }),
);
export type Issue = z.infer<typeof ISSUE.data>["issue"];

const Comment = WithId.extend({
  body: z.string(),
  createdAt: z.string(),
  parentId: z.string().nullable(),
  user: Writer,
  botActor: Present,
  externalUser: Present,
});
export type Comment = z.infer<typeof Comment>;

export const COMMENTS = taking<LinearDocument.QueryIssueArgs & Paged>()(
  `query Comments($id: String!, $after: String) {
    issue(id: $id) {
      comments(first: 100, after: $after) {
        nodes { id body createdAt parentId user { id app isMe } botActor { type } externalUser { id } }
        ${PAGE_INFO}
      }
    }
  }`,
  z.object({ issue: z.object({ comments: pageOf(Comment) }) }),
);

export const ADD_COMMENT = taking<LinearDocument.MutationCommentCreateArgs>()(
  `mutation AddComment($input: CommentCreateInput!) {
    result: commentCreate(input: $input) { success }
  }`,
  Succeeded,
);

export const EDIT_COMMENT = taking<LinearDocument.MutationCommentUpdateArgs>()(
  `mutation EditComment($id: String!, $input: CommentUpdateInput!) {
    result: commentUpdate(id: $id, input: $input) { success }
  }`,
  Succeeded,
);

export const ATTACH = taking<LinearDocument.MutationAttachmentCreateArgs>()(
  `mutation Attach($input: AttachmentCreateInput!) {
    result: attachmentCreate(input: $input) { success }
  }`,
  Succeeded,
);

export const MOVE = taking<LinearDocument.MutationIssueUpdateArgs>()(
  `mutation Move($id: String!, $input: IssueUpdateInput!) {
    result: issueUpdate(id: $id, input: $input) { success }
  }`,
  Succeeded,
);
