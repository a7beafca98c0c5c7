import type { Reader } from "../../ledger/reader.ts";
import { namesOf, type Person, wayOf } from "../../protocol/people.ts";
import { loadRoster, memberNamed } from "../org/access/roster.ts";
import { loadConfig } from "../org/org.ts";

/**
 * With single sign-on, people get names that no admin chose, so two names may be one person's. They
 * are known to be two people's only if both have a name for the same way in.
 */
export async function whyNoSecondPerson(
  reader: Reader,
  requester: string,
  person: Person,
): Promise<string | undefined> {
  if ((await loadConfig(reader)).signIn === undefined) return undefined;
  const theirs = namesOf(memberNamed(await loadRoster(reader), requester)).map(wayOf);
  if (namesOf(person).some((name) => theirs.includes(wayOf(name)))) return undefined;
  return (
    `${requester} requested this high-risk change, and nothing shows that ${person.name} is ` +
    "someone else. An admin can say whose each account is with `downbeat person link`."
  );
}
