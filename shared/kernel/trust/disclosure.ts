import type { Roster } from "../../ledger/rows/access.ts";
import { goesBy, namesOf, wayOf } from "../../protocol/people.ts";
import { type Ports, readerOf } from "../core/ports.ts";
import type { GoalState } from "../goal/state.ts";
import { loadRoster, memberNamed } from "../org/access/roster.ts";
import { codeHostOf } from "../org/repositories/remote.ts";

// Git and a forge may be public, and keep what they are given for good.

/** The goal's id is always beside it, and the ledger says who that is. */
export const UNNAMED = "an operator";
/** But for the names of pictures, such as `logo@2x.png`. */
const ADDRESS =
  /(?<![\p{L}\p{N}._%+-])[\p{L}\p{N}._%+-]+@(?!\dx\.)([\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}/gu;
/** An approval that two people gave names both. */
const AND = " and ";

/** What git and the forge may be told of a goal and its people. */
export class Disclosure {
  /** It was asked for in a place that the repository's readers may not see. */
  readonly isConfidential: boolean;
  private readonly host: string | undefined;
  private readonly roster: Roster;

  static async of(ports: Ports, { goal, org, repo }: GoalState): Promise<Disclosure> {
    const host = codeHostOf(ports, org.config, repo.url)?.name;
    // A repository can be moved to another forge than that of its goal's issue.
    const isForeign = host !== undefined && host !== (goal.issue?.service ?? host);
    return new Disclosure(goal.confidential ?? isForeign, host, await loadRoster(readerOf(ports)));
  }

  private constructor(isConfidential: boolean, host: string | undefined, roster: Roster) {
    this.isConfidential = isConfidential;
    this.host = host;
    this.roster = roster;
  }

  /** In any goal, the address that a person signed in with or was linked to is kept back. */
  name(person: string): string {
    const shown = (one: string): string =>
      this.isConfidential || this.isMembersAddress(one) ? (this.accountOf(one) ?? UNNAMED) : one;
    return person.split(AND).map(shown).join(AND);
  }

  text(text: string): string {
    return text.replace(ADDRESS, (address) => {
      if (this.isMembersAddress(address)) return this.name(address);
      return this.isConfidential ? "(address withheld)" : address;
    });
  }

  private isMembersAddress(name: string): boolean {
    return wayOf(name) === "sign-in" && this.roster.members.some((one) => goesBy(one, name));
  }

  private accountOf(person: string): string | undefined {
    const names = [person, ...namesOf(memberNamed(this.roster, person))];
    return names.find((name) => wayOf(name) === this.host);
  }
}
