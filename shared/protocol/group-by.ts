/** Node 20 has no `Map.groupBy`. An item without a key is left out. */
export function groupBy<T, Key extends string | undefined>(
  items: T[],
  key: (item: T) => Key,
): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const name = key(item);
    if (name === undefined) continue;
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name)?.push(item);
  }
  return groups;
}
