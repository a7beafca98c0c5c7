import { type Mentions, openingOf } from "../tickets/addressee.ts";
import { checked, type JiraClient } from "./client.ts";
import { User } from "./people.ts";
import { leavesOf } from "./read-adf.ts";

export async function mentionsIn(client: JiraClient, document: unknown): Promise<Mentions> {
  const leaves = leavesOf(document);
  const at = leaves.findIndex(({ type }) => type === "mention");
  if (at === -1) return { hasDownbeat: false };
  const { accountId } = await checked(User, client.myself.getCurrentUser());
  const areOurs = leaves.flatMap(({ type, attrs }) =>
    type === "mention" ? attrs.id === accountId : [],
  );
  const before = leaves
    .slice(0, at)
    .map(({ text = "…" }) => text)
    .join("");
  return { hasDownbeat: areOurs.includes(true), opensWith: openingOf(before, areOurs[0] === true) };
}
