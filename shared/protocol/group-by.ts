/** Node 20 has no `Map.groupBy`. An item without a key is left out. */
export function groupBy<T>(
  items: T[],
  key: (item: T) => string | undefined,
): Map<string | undefined, T[]> {
  const groups = new Map<string | undefined, T[]>();
  for (const item of items) {
    const name = key(item);
    if (name === undefined) continue;
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name)?.push(item);
  }
  return groups;
}
