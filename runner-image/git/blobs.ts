import { createHash } from "node:crypto";
import type { Mirror } from "./mirror.ts";

const BATCH_BYTES = 16_000_000;

export interface BlobLimits {
  eachBytes: number;
  allBytes: number;
}

/** Reads many blobs with few processes. Those beyond a limit are absent from the result. */
export async function readBlobs(
  mirror: Mirror,
  ids: string[],
  limits: BlobLimits,
): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  for (const batch of planBatches(await sizesOf(mirror, ids), limits)) {
    const input = lines([...batch.keys()]);
    const result = await mirror.checkedGit(["cat-file", "--batch"], { input });
    let at = 0;
    for (const [id, size] of batch) {
      const start = result.bytes.indexOf("\n", at) + 1;
      blobs.set(id, result.bytes.subarray(start, start + size));
      at = start + size + 1;
    }
  }
  return blobs;
}

export function streamBlob(mirror: Mirror, name: string): AsyncIterable<Buffer> {
  return mirror.stream(["cat-file", "blob", name]);
}

/** Whether git would give this content that id. Hashing here spares a process for each file. */
export function hashesTo(content: Buffer, id: string): boolean {
  const hash = createHash(id.length === 40 ? "sha1" : "sha256");
  return hash.update(`blob ${content.length}\0`).update(content).digest("hex") === id;
}

type Sizes = Map<string, number>;

export async function sizesOf(mirror: Mirror, ids: string[]): Promise<Sizes> {
  if (ids.length === 0) return new Map();
  const listing = await mirror.git(["cat-file", "--batch-check"], { input: lines(ids) });
  const found = [...listing.matchAll(/^(\w+) blob (\d+)$/gm)];
  return new Map(found.map(([, id = "", size]) => [id, Number(size)]));
}

function planBatches(sizes: Sizes, { eachBytes, allBytes }: BlobLimits): Sizes[] {
  const batches: Sizes[] = [];
  let total = 0;
  for (const [id, size] of sizes) {
    if (size > eachBytes || total + size > allBytes) continue;
    if (total >= batches.length * BATCH_BYTES) batches.push(new Map());
    batches.at(-1)?.set(id, size);
    total += size;
  }
  return batches;
}

function lines(ids: string[]): string {
  return ids.map((id) => `${id}\n`).join("");
}
