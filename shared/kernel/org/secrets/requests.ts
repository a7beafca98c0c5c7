import { findCredentials } from "../../../secrets/credentials.ts";
import { isPictureData, isProse, mapStrings } from "../../../secrets/fields.ts";
import type { Ports } from "../../core/ports.ts";
import { type Refusal, refuse } from "../../core/refusal.ts";
import { transact } from "../../core/transact.ts";
import { announce } from "../announce.ts";
import type { SecretFilter } from "./filter.ts";

export interface FilteredRequest {
  body: unknown;
  /** The fields in which something was masked. */
  masked: string[];
}

/**
 * Masks the secrets in a request's prose. One in any other field is refused, since a command or a
 * setting would not work with a mask in it.
 */
export async function filterRequest(
  filter: SecretFilter,
  given: unknown,
): Promise<FilteredRequest | Refusal> {
  const masked: string[] = [];
  let refusal: Refusal | undefined;
  const body = await mapStrings(given, async (text, path) => {
    if (isPictureData(path)) return text;
    if (!isProse(path)) {
      refusal ??= await objectTo(filter, text, path);
      return text;
    }
    const safe = await filter.mask(text);
    if (safe !== text) masked.push(path.join("."));
    return safe;
  });
  return refusal ?? { body, masked };
}

async function objectTo(
  filter: SecretFilter,
  text: string,
  path: string[],
): Promise<Refusal | undefined> {
  const reference = filter.ownSecretIn(text);
  // A case's hidden tests may need a key of their own.
  const [credential] = path.includes("check") ? [] : await findCredentials(text);
  const what = reference ? `the value of ${reference}` : credential?.kind;
  if (what === undefined) return undefined;
  const remedy = reference
    ? "Give that reference in `env`"
    : 'Store it with `downbeat secret set NAME`, and give "ref:secret/NAME" in `env`';
  const where = "or in the setting that needs it";
  return refuse(
    "invalid",
    `${path.join(".")} looks like a secret: it holds ${what}. ${remedy}, ${where}.`,
  );
}

/** Whoever pasted a secret may want to replace it, or to give it properly. */
export async function announceMasks(ports: Ports, fields: string[], by: string): Promise<void> {
  if (fields.length === 0) return;
  const message = `a secret was masked in what ${by} sent. To give agents one, use \`env\``;
  await transact(ports, async (command) =>
    announce(command, "secret.masked", fields[0] ?? "", message),
  );
}
