import { randomUUID } from "node:crypto";
import { GraphQLError } from "graphql";

const UUID_V4 = /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/;
const DONE = { success: true };

function refusal(message, userPresentableMessage, type = "invalid input", code = "INPUT_ERROR") {
  const extensions = { type, code, statusCode: 400, userError: true, userPresentableMessage };
  return new GraphQLError(message, { extensions });
}

function missing(entity) {
  throw refusal(`Entity not found: ${entity}`, `Could not find referenced ${entity}.`);
}

function invalid(detail) {
  throw refusal("Argument Validation Error", detail, "invalid input", "INVALID_INPUT");
}

/** Only the lists that grow without end get the small `size`. */
function page(all, { first = 50, after }, size = first) {
  if (first > 250) invalid("first must not be greater than 250");
  const start = after ? all.findIndex(({ id }) => id === after) + 1 : 0;
  const nodes = all.slice(start, start + Math.min(first, size));
  const hasNextPage = start + nodes.length < all.length;
  return { nodes, pageInfo: { hasNextPage, endCursor: nodes.at(-1)?.id } };
}

/** The resolvers, for one account's request. */
export function rootFor(linear, me) {
  const user = (one) => one && { ...one, displayName: one.name, isMe: one === me };
  const team = (one) => ({ ...one, states: (paging) => page(one.states, paging) });
  const find = (id) =>
    linear.issues.find((one) => [one.id, one.identifier].includes(id)) ?? missing("Issue");
  const comments = () => linear.issues.flatMap((issue) => issue.comments);
  const write = (action) => (args) => {
    if (me.isReadOnly)
      throw refusal("Invalid scope: `write` required", undefined, "forbidden", "FORBIDDEN");
    action(args);
    return DONE;
  };

  return {
    viewer: user(me),
    teams: (paging) => page(linear.teams.map(team), paging, linear.pageSize),
    user: ({ id }) => user(linear.users.get(id) ?? missing("User")),
    users({ filter, ...paging }) {
      const found = linear.users.get(filter.displayName.eqIgnoreCase.toLowerCase());
      return page(found ? [user(found)] : [], paging);
    },

    issue({ id }) {
      const issue = find(id);
      const newestFirst = issue.comments.toReversed();
      return {
        ...issue,
        team: team(issue.team),
        creator: user(issue.creator),
        assignee: user(issue.assignee),
        delegate: user(issue.delegate),
        labels: (paging) => page(issue.labels, paging),
        comments: (paging) =>
          page(
            newestFirst.map((one) => ({ ...one, user: user(one.user) })),
            paging,
            linear.pageSize,
          ),
      };
    },

    commentCreate: write(({ input: { id = randomUUID(), issueId, body } }) => {
      if (!UUID_V4.test(id)) invalid("id must be a UUID");
      if (!body?.trim()) invalid("body should not be empty");
      // The id of a deleted comment stays taken.
      if (linear.commentIds.has(id))
        throw refusal(
          "conflict on insert of Comment",
          `Entity Comment with id ${id} already exists.`,
        );
      find(issueId).comment(body, me.name, { id });
    }),

    commentUpdate: write(({ id, input }) => {
      const comment = comments().find((one) => one.id === id) ?? missing("Comment");
      if (comment.user !== me)
        throw refusal(
          "Forbidden",
          "You can only edit your own comments.",
          "forbidden",
          "FORBIDDEN",
        );
      comment.edit(input.body);
    }),

    attachmentCreate: write(({ input: { issueId, ...attachment } }) => {
      if (!/^https?:\/\//.test(attachment.url)) invalid("url must be a URL address");
      find(issueId).attachments.set(attachment.url, attachment);
    }),

    issueUpdate: write(({ id, input }) => {
      const issue = find(id);
      const state = issue.team.states.find((one) => one.id === input.stateId);
      if (!state) throw refusal("Discrepancy between issue team and state, cycle or project.");
      issue.moveTo(state.name, me.name);
    }),
  };
}
