import { type Member, type Roster, Tokens } from "../../../ledger/rows/access.ts";
import { goesBy, type NewToken } from "../../../protocol/people.ts";
import { type SignInSettings, scopeOf } from "../../../protocol/sign-in.ts";
import { digest } from "../../core/digest.ts";
import { type Ports, readerOf } from "../../core/ports.ts";
import { isRefusal, type Refusal, refuse } from "../../core/refusal.ts";
import { transact } from "../../core/transact.ts";
import { announce, removeRow } from "../announce.ts";
import { findToken } from "./identify.ts";
import { explainRemoval, growRoster, loadRoster, memberNamed, withMember } from "./roster.ts";
import { mintToken, viewToken } from "./tokens.ts";

/** Each sign-in adds one row and deletes up to this many, so expired ones do not pile up. */
const SWEPT_TOKENS = 10;

/** What a provider has vouched for. */
export interface Vouched {
  subject: string;
  email: string;
  groups: string[];
}

/** Gives a token to a person whom the settings admit. */
export async function signIn(
  ports: Ports,
  settings: SignInSettings,
  { subject, email, groups: all }: Vouched,
): Promise<NewToken | Refusal> {
  const { issuer, hours, groupsClaim } = settings;
  const groups = Object.values(settings.groups)
    .flat()
    .filter((group) => all.includes(group));
  const scope = scopeOf(settings, { email, groups });
  if (scope === undefined) {
    const why =
      all.length === 0
        ? `the provider named no group in "${groupsClaim}"`
        : "none of their groups is in signIn.groups";
    const detail = `${email} has no access to this org: it is not in signIn.emails, and ${why}.`;
    return refuse("forbidden", `${detail} Ask an admin.`);
  }

  const { id, token, hash } = mintToken(ports);
  return await transact(ports, async (command) => {
    const { now } = command;
    const [roster, tokens] = await Promise.all([loadRoster(command), command.all(Tokens)]);
    const member = recognise(roster, digest(`${issuer} ${subject}`).slice(0, 24), email);
    if (isRefusal(member)) return member;
    const isListed = roster.members.includes(member);
    const full = isListed ? undefined : growRoster(command, withMember(roster, member));
    if (full !== undefined) return full;

    const expired = tokens.filter(({ signIn, expiresAt = now }) => signIn && expiresAt <= now);
    for (const old of expired.slice(0, SWEPT_TOKENS)) command.delete(Tokens, old.id);
    const expiresAt = now + Math.round(hours * 3_600_000);
    const signIn = { issuer, email, groups };
    const row = { id, name: email, scope, hash, createdAt: now, expiresAt, signIn };
    command.put(Tokens, row);
    const message = `${email} signed in as ${scope}, with the token ${id}`;
    if (!tokens.some((one) => one.id === id))
      announce(command, "person.signed_in", member.name, message);
    return { ...viewToken(row), token };
  });
}

/** A person who changes their address at the provider stays the same person, or stays removed. */
function recognise(roster: Roster, id: string, email: string): Member | Refusal {
  const byEmail = memberNamed(roster, email);
  const known = roster.members.find(({ subjects }) => subjects?.some((one) => one.id === id));
  const member = known ?? byEmail;
  const removed = [member, byEmail].find(({ removedAt }) => removedAt !== undefined);
  if (removed !== undefined) return refuse("forbidden", explainRemoval(removed));
  if (known === undefined)
    return { ...member, subjects: [...(member.subjects ?? []), { id, email }] };
  if (goesBy(known, email)) return known;
  if (!roster.members.includes(byEmail)) return { ...known, accounts: [...known.accounts, email] };
  const detail = `You signed in before as ${known.name}, and ${email} is another person's here.`;
  return refuse(
    "forbidden",
    `${detail} If both are you, ask an admin for \`downbeat person link\`.`,
  );
}

/** A token that an admin made may be in use elsewhere, and its holder could not get another. */
export async function signOut(ports: Ports, secret: string): Promise<void> {
  const token = await findToken(readerOf(ports), secret);
  if (token?.signIn === undefined) return;
  const { id, name } = token;
  await removeRow(
    ports,
    Tokens,
    id,
    "token.revoked",
    name,
    `${name} signed out of the token ${id}`,
  );
}
