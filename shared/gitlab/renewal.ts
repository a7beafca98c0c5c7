import * as z from "zod";
import { type Renewal, renewedSecret } from "../connector/renewal.ts";
import type { ServiceCall } from "../kernel/core/connector.ts";
import { Client, read } from "./client.ts";
import { Token } from "./replies.ts";
import { tokensOf } from "./settings.ts";
import { isDue, lifetimeOf } from "./token-life.ts";

/** Nothing else in the reply may stand between us and the new token. */
const Rotated = z.object({ token: z.string().min(1) });

/**
 * Replaces a token that is about to expire, in each secret that holds it. Rotation revokes the old
 * token at once, and a second rotation of it revokes the new one too, so none is tried again.
 */
export async function renewToken(
  call: ServiceCall,
  reference: string,
  renewal: Renewal,
): Promise<void> {
  const { ports, config } = call;
  const old = renewedSecret("gitlab", reference) && (await ports.secrets.resolve(reference));
  if (!old) return;
  const facts = await read(Token, new Client(call, old).tokens.show());
  const now = ports.clock.now();
  const names = isDue(facts, now) ? await secretsHolding(call, old) : [];
  if (names.length === 0) return;

  const held = names.map((name) => ({ name, old }));
  await renewal.replace(ports, held, async () => {
    const expiresAt = new Date(now + lifetimeOf(facts)).toISOString().slice(0, 10);
    // With no deadline, which could cut off the reply.
    const client = new Client({ ports, config }, old);
    const { token } = await read(Rotated, client.tokens.rotate("self", { expiresAt }));
    return held.map((one) => ({ ...one, token }));
  });
}

/** None, if a copy that could not be replaced would stop working. */
async function secretsHolding(call: ServiceCall, token: string): Promise<string[]> {
  const names = [];
  for (const reference of tokensOf(call)) {
    if ((await call.ports.secrets.resolve(reference)) !== token) continue;
    const name = renewedSecret("gitlab", reference);
    if (name === undefined) return [];
    names.push(name);
  }
  return names;
}
