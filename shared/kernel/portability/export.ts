import { Reader } from "../../ledger/reader.ts";
import { loadOrg } from "../org/org.ts";
import type { Ports } from "../ports.ts";
import { partsOf, writePart } from "./blueprint.ts";

export async function exportOrg({ store }: Ports): Promise<{ files: Record<string, string> }> {
  const reader = new Reader(store);
  return {
    files: Object.fromEntries((await partsOf(reader, await loadOrg(reader))).map(writePart)),
  };
}
