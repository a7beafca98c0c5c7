import type { Reader } from "../../../ledger/reader.ts";
import { type Token, Tokens } from "../../../ledger/rows/access.ts";
import { FIRST_TOKEN, type Person, type Scope } from "../../../protocol/people.ts";
import { scopeOf } from "../../../protocol/sign-in.ts";
import { sameSecret } from "../../../secrets/same-secret.ts";
import { digest } from "../../core/digest.ts";
import { type Ports, readerOf } from "../../core/ports.ts";
import { type Refusal, refuse } from "../../core/refusal.ts";
import { transact } from "../../core/transact.ts";
import { loadConfig } from "../org.ts";
import { loadRoster, memberNamed, toPerson, whyBarred } from "./roster.ts";

/** A token's use is written down this often at most. */
const USE_PRECISION_MS = 15 * 60_000;

const UNKNOWN = refuse(
  "unauthenticated",
  "That token is unknown or revoked. Run `downbeat login` again, or ask an admin for one from `downbeat token create`.",
);

/** An admin whose token the ledger did not make. No removal locks them out. */
export interface Owner {
  name: string;
  token(): Promise<string>;
  /** Set for a deployment's first admin token. A local one dies with its process. */
  isFirstToken?: true;
}

export interface Identified {
  person: Person;
  /** Absent for a local owner. */
  token?: Token;
}

export async function identifyPerson(
  ports: Ports,
  owner: Owner | undefined,
  secret: string,
): Promise<Identified | Refusal> {
  const reader = readerOf(ports);
  const token = await findToken(reader, secret);
  if (token === undefined) return await identifyOwner(ports, owner, secret);
  if (token.expiresAt !== undefined && token.expiresAt <= ports.clock.now()) {
    const next = token.signIn ? "Sign in again with `downbeat login`" : "Ask an admin for another";
    const when = new Date(token.expiresAt).toISOString();
    return refuse("unauthenticated", `That token expired at ${when}. ${next}.`);
  }
  const [roster, scope] = await Promise.all([loadRoster(reader), presentScope(reader, token)]);
  const bar = whyBarred(roster, token);
  if (bar !== undefined) return refuse("unauthenticated", bar);
  if (scope === undefined)
    return refuse("unauthenticated", `The org's sign-in no longer admits ${token.name}.`);
  return { person: toPerson(memberNamed(roster, token.name), scope), token };
}

export async function findToken(reader: Reader, secret: string): Promise<Token | undefined> {
  const id = /^dbt_([a-z0-9]{1,40})_/.exec(secret)?.[1];
  const row = id === undefined ? undefined : await reader.get(Tokens, id);
  return row !== undefined && sameSecret(row.hash, digest(secret)) ? row : undefined;
}

async function presentScope(reader: Reader, { scope, signIn }: Token): Promise<Scope | undefined> {
  if (signIn === undefined) return scope;
  const settings = (await loadConfig(reader)).signIn;
  return settings?.issuer === signIn.issuer ? scopeOf(settings, signIn) : undefined;
}

async function identifyOwner(
  ports: Ports,
  owner: Owner | undefined,
  secret: string,
): Promise<Identified | Refusal> {
  if (owner === undefined || !sameSecret(secret, await owner.token())) return UNKNOWN;
  const [roster, token] = await Promise.all([
    loadRoster(readerOf(ports)),
    readFirstToken(ports, owner),
  ]);
  if (token !== undefined && roster.revoked.includes(token.hash)) {
    const next = "To get in with a new one, put a new value in the stack's AdminTokenSecret.";
    return refuse("unauthenticated", `The first admin token was revoked. ${next}`);
  }
  return { person: toPerson(memberNamed(roster, owner.name), "admin"), token };
}

/** Its row only records its use, and is first written then. */
export async function readFirstToken(ports: Ports, owner?: Owner): Promise<Token | undefined> {
  if (!owner?.isFirstToken) return undefined;
  const hash = digest(await owner.token());
  const row = await readerOf(ports).get(Tokens, FIRST_TOKEN);
  if (row?.hash === hash) return row;
  return { id: FIRST_TOKEN, name: owner.name, scope: "admin", hash, createdAt: ports.clock.now() };
}

export async function noteUse(ports: Ports, token: Token, scope: Scope): Promise<void> {
  const isNoted = (row: Token | undefined): boolean =>
    row?.hash === token.hash &&
    row.scope === scope &&
    row.lastUsedAt !== undefined &&
    ports.clock.now() - row.lastUsedAt < USE_PRECISION_MS;
  if (isNoted(token)) return;
  await transact(ports, async (command) => {
    const row = await command.get(Tokens, token.id);
    const isRevoked =
      token.id === FIRST_TOKEN
        ? (await loadRoster(command)).revoked.includes(token.hash)
        : row === undefined;
    if (!isRevoked && !isNoted(row))
      command.put(Tokens, { ...token, scope, lastUsedAt: command.now });
  });
}
