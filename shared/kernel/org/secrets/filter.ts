import { Charters, Repos, Roles, SecretEntries } from "../../../ledger/rows/org.ts";
import { Routines } from "../../../ledger/rows/routine.ts";
import { McpServers, secretsOf } from "../../../protocol/mcp.ts";
import { findCredentials, maskCredentials } from "../../../secrets/credentials.ts";
import { MIN_SECRET_CHARACTERS, partsOf } from "../../../secrets/parts.ts";
import { MARK, Redactor, type Secret } from "../../../secrets/redactor.ts";
import { type Ports, readerOf } from "../../core/ports.ts";

const REFERENCE = /(?<=")ref:(env|secret)\/[\w-]+(?=")/g;

/** Masked wherever it stood, a value such as `postgres` would change what a goal asks for. */
const PLAIN_WORD = /^([a-z]{1,19}|[A-Z][a-z]{1,18}|[A-Z]{1,19})$/;

/** Finds the org's secrets, and well-known credentials, in text that comes in from people. */
export class SecretFilter {
  private readonly parts = new Redactor();
  /** The secrets that have several parts, such as an address or a key file. */
  private readonly values: string[] = [];
  /** The secrets that are no plain words. A command or a name may hold a plain word by chance. */
  private readonly distinct: Secret[] = [];

  /** For each plain word: where it is given as a value. */
  private readonly assignments: RegExp[] = [];

  private constructor(secrets: Secret[]) {
    for (const { reference, value } of secrets) {
      if (PLAIN_WORD.test(value) && value.length >= MIN_SECRET_CHARACTERS) {
        this.assignments.push(
          new RegExp(`(?<=(?:[=:]|[Pp]assword(?: is)?) ?["'\`]?)${value}\\b`, "g"),
        );
        continue;
      }
      // Such a value is masked whole, and its secret parts alone. The rest, such as its host, is
      // not.
      const parts = partsOf(value);
      if (parts.length > 1) this.values.push(value.trim());
      for (const { text, isCommon } of parts.length > 1 ? parts.slice(1) : parts) {
        this.parts.add({ reference, value: text });
        if (!isCommon) this.distinct.push({ reference, value: text });
      }
    }
  }

  /**
   * Opens a filter for every secret that the org stores, or that its settings refer to. A secret
   * that cannot be read is passed over, or it would bar even the request that mends the settings.
   */
  static async open({ store, secrets }: Ports, more: Secret[] = []): Promise<SecretFilter> {
    const reader = readerOf({ store });
    const [stored, ...settings] = await Promise.all([
      reader.all(SecretEntries),
      reader.get(Charters, ""),
      reader.all(Roles),
      reader.all(Repos),
      reader.all(Routines),
    ]);
    const references = new Set([
      ...stored.map(({ name }) => `ref:secret/${name}`),
      ...(JSON.stringify(settings).match(REFERENCE) ?? []),
      ...referencesOfServers(settings),
    ]);
    const resolved = await Promise.all(
      [...references].map(async (reference) => ({
        reference,
        value: (await secrets.resolve(reference).catch(() => undefined)) ?? "",
      })),
    );
    return new SecretFilter([...resolved, ...more]);
  }

  async mask(text: string): Promise<string> {
    const wholes = [...this.values, ...this.assignments];
    const rest = wholes.reduce<string>((left, value) => left.replaceAll(value, MARK), text);
    return this.parts.redact(maskCredentials(rest, await findCredentials(rest)));
  }

  /** The reference of one of the org's secrets that a text holds. */
  ownSecretIn(text: string): string | undefined {
    return this.distinct.find(({ value }) => text.includes(value))?.reference;
  }
}

/** An MCP server names its secrets within its texts, as in `Bearer ${TOKEN}`. */
function referencesOfServers(settings: unknown): string[] {
  if (typeof settings !== "object" || settings === null) return [];
  return Object.entries(settings).flatMap(([key, value]) => {
    if (key !== "mcpServers") return referencesOfServers(value);
    const servers = Object.values(McpServers.safeParse(value).data ?? {});
    return servers.flatMap(secretsOf).flatMap(({ references }) => references);
  });
}
