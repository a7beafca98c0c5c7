import type { Ports } from "../kernel/core/ports.ts";
import { transact } from "../kernel/core/transact.ts";
import { announce } from "../kernel/org/announce.ts";
import { SecretEntries } from "../ledger/rows/org.ts";
import { RENEWED_SECRETS } from "../protocol/services.ts";

/** A stored secret, and what it held when it was read. */
export interface Held {
  name: string;
  old: string;
}

/** A secret's new value, which its service shows only once. */
export interface Replacement extends Held {
  token: string;
}

/** The name of the secret, if Downbeat may replace its value. */
export function renewedSecret(
  service: keyof typeof RENEWED_SECRETS,
  reference = "",
): string | undefined {
  const name = /^ref:secret\/(.+)$/.exec(reference)?.[1];
  return name?.startsWith(RENEWED_SECRETS[service]) ? name : undefined;
}

/**
 * Replaces the tokens of one service. A rotation revokes what it was given, so the caller must let
 * only one process do this at a time, as a chore does.
 */
export class Renewal {
  private readonly service: string;
  /** Held until it is stored, since it may not go into the ledger, whose backups people hand around. */
  private readonly unsaved = new Set<Replacement>();

  constructor(service: string) {
    this.service = service;
  }

  /** The new values are stored in the order that `rotate` gives them. */
  async replace(ports: Ports, held: Held[], rotate: () => Promise<Replacement[]>): Promise<void> {
    // A store that cannot be written must show that while the old token still works.
    for (const { name, old } of held) await ports.secrets.put(name, old);
    for (const replacement of await rotate()) this.unsaved.add(replacement);
    await this.save(ports).catch(() => this.save(ports));
  }

  /** Stores what an earlier `replace` could not. A value that a person has set meanwhile stands. */
  async save(ports: Ports): Promise<void> {
    const saved: string[] = [];
    for (const replacement of this.unsaved) {
      const { name, old, token } = replacement;
      const current = await ports.secrets.resolve(`ref:secret/${name}`);
      if (current === old) await ports.secrets.put(name, token);
      this.unsaved.delete(replacement);
      if (current === old || current === token) saved.push(name);
    }
    // Last, so that no trouble with the ledger comes between two secrets that belong together.
    if (saved.length > 0) await this.note(ports, saved);
  }

  private note(ports: Ports, names: string[]): Promise<void> {
    return transact(ports, async (command) => {
      for (const name of names) {
        await command.get(SecretEntries, name);
        command.put(SecretEntries, { name, updatedAt: command.now });
        announce(command, "secret.changed", name, `Downbeat renewed it at ${this.service}`);
      }
    });
  }
}
