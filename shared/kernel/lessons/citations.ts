import type { Reader } from "../../ledger/reader.ts";
import { EventBatches } from "../../ledger/rows/events.ts";
import { clip } from "../../protocol/text.ts";

/** Whether the ledger has an event with this id. */
export async function hasHappened(reader: Reader, id: string): Promise<boolean> {
  const [, batch, at] = /^(\w+_\d+)_(\d{3})$/.exec(id) ?? [];
  return (
    batch !== undefined && (await reader.get(EventBatches, batch))?.events[Number(at)] !== undefined
  );
}

/** What is wrong with them, if anything. */
export async function falseCitation(reader: Reader, cites: string[]): Promise<string | undefined> {
  for (const id of cites) {
    if (!(await hasHappened(reader, id)))
      return `It cites the event "${clip(id, 60)}", which never happened.`;
  }
  return undefined;
}
