import { isReference } from "./variables.ts";

// Servers' READMEs write a secret as `${NAME}`, `${env:NAME}` or `${input:name}`.

const PLACEHOLDER =
  /\$\{(?:env:|input:)?([A-Za-z_][\w-]{0,99})(?::-([^}]*))?\}|\bref:(?:env|secret)\/[A-Za-z_][\w-]{0,99}/g;

/** These are known only inside the sandbox. */
export const PLACES = ["workspaceFolder", "HOME", "TMPDIR", "PATH"];

export interface Placeholder {
  name: string;
  /** Where its value is looked for, in order. */
  references: string[];
  fallback?: string;
}

/** Replaces each placeholder for which `valueFor` has a value. */
export function fillPlaceholders(
  text: string,
  valueFor: (placeholder: Placeholder) => string | undefined,
): string {
  return text.replace(PLACEHOLDER, (whole, name: string, fallback?: string) => {
    const references = isReference(whole) ? [whole] : [`ref:secret/${name}`, `ref:env/${name}`];
    return valueFor({ name: name ?? whole, references, fallback }) ?? whole;
  });
}

/** The placeholders that stand for secrets. `known` are other names that have a value already. */
export function secretsIn(text: string, known: string[] = []): Placeholder[] {
  const found: Placeholder[] = [];
  fillPlaceholders(text, (one) => void found.push(one));
  return found.filter(({ name }) => ![...PLACES, ...known].includes(name));
}
