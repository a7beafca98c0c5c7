import { isNamed } from "../connector/names.ts";
import type { LinearSettings } from "../protocol/linear.ts";
import { type Mentions, openingOf } from "../tickets/addressee.ts";
import type { LinearClient } from "./client.ts";
import { USERS_NAMED, VIEWER } from "./operations.ts";

/** In Markdown a mention is `@name`, or the address of a profile. A package's scope is neither. */
const MENTION =
  /(?<![^\s(])(?:@|https:\/\/linear\.app\/[\w-]+\/profiles\/)([\p{L}\d_.\\-]{1,100})(?![\p{L}\d_.\\/-])/gu;
const QUOTED = /```.*?```|`[^`\n]*`|^>[^\n]*/gms;

export async function mentionsIn(
  client: LinearClient,
  settings: LinearSettings,
  body: string,
): Promise<Mentions> {
  const text = body.replace(QUOTED, "…").trimStart();
  const all = [...text.matchAll(MENTION)].map(({ 1: name = "", index }) => ({
    name: name.replace(/\\|\.+$/g, ""),
    before: text.slice(0, index),
  }));
  const [first] = all;
  if (first === undefined) return { hasDownbeat: false };
  const ours = await ourNames(client, settings);
  const isOurs = ({ name }: { name: string }): boolean => ours.some((one) => isNamed(name, one));
  const opensWith = openingOf(first.before, isOurs(first));
  // `@media` and `@Override` look the same, and are nobody.
  const isNobody = opensWith === "colleague" && !(await isSomebody(client, first.name));
  return { hasDownbeat: all.some(isOurs), opensWith: isNobody ? undefined : opensWith };
}

/** A person who has lent Downbeat their key is still a colleague. */
async function ourNames(client: LinearClient, { assignee }: LinearSettings): Promise<string[]> {
  const { viewer } = await client.run(VIEWER, {});
  return viewer.app || viewer.id === assignee ? ["downbeat", viewer.displayName] : ["downbeat"];
}

async function isSomebody(client: LinearClient, name: string): Promise<boolean> {
  const { users } = await client.run(USERS_NAMED, {
    filter: { displayName: { eqIgnoreCase: name } },
  });
  return users.nodes.length > 0;
}
