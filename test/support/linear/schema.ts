import { buildSchema } from "graphql";

/** The part of Linear's API that the stand-in answers. Any other field or argument is refused. */
export const schema = buildSchema(`
  scalar DateTime
  type Query {
    viewer: User!
    issue(id: String!): Issue!
    user(id: String!): User!
    users(first: Int, filter: UserFilter): UserConnection!
    teams(first: Int, after: String): TeamConnection!
  }
  type Mutation {
    commentCreate(input: CommentCreateInput!): Payload!
    commentUpdate(id: String!, input: CommentUpdateInput!): Payload!
    attachmentCreate(input: AttachmentCreateInput!): Payload!
    issueUpdate(id: String!, input: IssueUpdateInput!): Payload!
  }
  type Payload { success: Boolean! }
  type PageInfo { hasNextPage: Boolean!, endCursor: String }
  type User {
    id: ID!, name: String!, displayName: String!, email: String!
    active: Boolean!, guest: Boolean!, app: Boolean!, isMe: Boolean!
  }
  type ActorBot { type: String! }
  type ExternalUser { id: ID! }
  type Project { name: String! }
  type IssueLabel { name: String! }
  type WorkflowState { id: ID!, name: String!, type: String! }
  type Team { key: String!, name: String!, states(first: Int): WorkflowStateConnection! }
  type Issue {
    id: ID!, identifier: String!, title: String!, description: String, url: String!
    archivedAt: DateTime, state: WorkflowState!, team: Team!, project: Project
    creator: User, assignee: User, delegate: User
    botActor: ActorBot, externalUserCreator: ExternalUser, asksExternalUserRequester: ExternalUser
    labels(first: Int): IssueLabelConnection!
    comments(first: Int, after: String): CommentConnection!
  }
  type Comment {
    id: ID!, body: String!, createdAt: DateTime!, parentId: String
    user: User, botActor: ActorBot, externalUser: ExternalUser
  }
  ${["User", "Team", "WorkflowState", "IssueLabel", "Comment"]
    .map((type) => `type ${type}Connection { nodes: [${type}!]!, pageInfo: PageInfo! }`)
    .join("\n")}
  input StringComparator { eqIgnoreCase: String }
  input UserFilter { displayName: StringComparator }
  input CommentCreateInput { id: String, issueId: String, body: String, doNotSubscribeToIssue: Boolean }
  input CommentUpdateInput { body: String }
  input AttachmentCreateInput { issueId: String!, url: String!, title: String!, subtitle: String }
  input IssueUpdateInput { stateId: String }
`);
