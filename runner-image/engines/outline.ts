/**
 * A JSON value as lines for a person, with no quotes or escapes. The later lines of a text are not
 * indented, so that a secret of several lines is still recognised.
 */
export function outline(value: unknown, indent = ""): string {
  if (!isNested(value)) return String(value);
  const inner = `${indent}  `;
  const lines = Array.isArray(value)
    ? value.map((item) => `${indent}- ${outline(item, inner).trimStart()}`)
    : Object.entries(value)
        .filter(([, part]) => !isEmpty(part))
        .map(
          ([name, part]) =>
            `${indent}${name}:${isNested(part) ? "\n" : " "}${outline(part, inner)}`,
        );
  return lines.join("\n");
}

export function isNested(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

function isEmpty(value: unknown): boolean {
  return isNested(value) ? Object.keys(value).length === 0 : value === undefined || value === null;
}
