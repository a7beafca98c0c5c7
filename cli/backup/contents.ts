import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import * as z from "zod";
import { parseJson } from "../../shared/protocol/validation.ts";
import { writePrivateFile } from "../local/files.ts";
import { blobsPath, ledgerPath } from "../local/home.ts";

/** Each file's SHA-256. The ledger alone shows neither a lost blob nor damage inside a row. */
const Contents = z.record(z.string(), z.string());
const CONTENTS = "contents.json";

export async function checksumOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

/** Secrets are not listed, since a copy may leave them out on purpose. */
export async function writeContents(folder: string): Promise<void> {
  const blobs = blobsPath(folder);
  const entries = existsSync(blobs)
    ? await readdir(blobs, { recursive: true, withFileTypes: true })
    : [];
  const files = entries.filter((one) => one.isFile()).map((one) => join(one.parentPath, one.name));
  const contents: z.infer<typeof Contents> = {};
  for (const path of [...files, ledgerPath(folder)])
    contents[relative(folder, path)] = await checksumOf(path);
  await writePrivateFile(join(folder, CONTENTS), JSON.stringify(contents, null, 2));
}

/** What a copy of the backup has lost. One with no list, as from an earlier release, passes. */
export async function findLoss(folder: string): Promise<string | undefined> {
  const list = join(folder, CONTENTS);
  if (!existsSync(list)) return undefined;
  const contents = Contents.safeParse(parseJson(await readFile(list, "utf8"))).data;
  if (contents === undefined) return `${CONTENTS} cannot be read`;
  for (const [name, checksum] of Object.entries(contents)) {
    const path = join(folder, name);
    if (!existsSync(path)) return `${name} is missing`;
    if ((await checksumOf(path)) !== checksum) return `${name} has changed since it was made`;
  }
  return undefined;
}
