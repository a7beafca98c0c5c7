import { MemoryRecord, type MemoryScope } from "../../protocol/memory.ts";
import { newestFirst, type Table } from "../table.ts";

export const ALL_MEMORY = { index: "catalog", partition: "memory" } as const;

/** The start of the ids of one owner's records in one scope. */
export function circleOf(scope: MemoryScope, owner: string): string {
  return `${scope}/${encodeURIComponent(owner)}#`;
}

export const Memories: Table<MemoryRecord> = {
  schema: MemoryRecord,
  key: (id) => ({ pk: `memory#${id.split("#", 1)[0]}`, sk: `memory#${id}` }),
  id: ({ scope, owner, at, id }) => `${circleOf(scope, owner)}${newestFirst(Date.parse(at))}#${id}`,
  indexes: ({ at, id }) => ({ catalog: { partition: ALL_MEMORY.partition, sort: `${at}#${id}` } }),
};
