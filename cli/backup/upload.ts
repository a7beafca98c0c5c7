import { copyFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readBlobs, readRows } from "../../shared/kernel/backups/read.ts";
import { isRefusal } from "../../shared/kernel/core/refusal.ts";
import { Reader } from "../../shared/ledger/reader.ts";
import { Charters, Repos, SecretEntries } from "../../shared/ledger/rows/org.ts";
import type { Store } from "../../shared/ledger/store.ts";
import { firstPage, type RawRow } from "../../shared/protocol/backup.ts";
import { listAll, pagesOf } from "../../shared/protocol/client.ts";
import { isRemoteUrl } from "../../shared/protocol/hosts.ts";
import type { StatusView } from "../../shared/protocol/org.ts";
import { shellQuote } from "../../shared/protocol/text.ts";
import { UsageError } from "../errors.ts";
import { fileBlobs } from "../local/file-blobs.ts";
import { blobsPath, ledgerPath, secretsPath } from "../local/home.ts";
import { localSecrets } from "../local/local-secrets.ts";
import { findDamage, SqliteStore } from "../local/sqlite-store.ts";
import type { Connection } from "../session.ts";
import { checksumOf, findLoss } from "./contents.ts";
import { patiently } from "./patiently.ts";

export interface Restored {
  status: StatusView;
  /** The names of those that the backup has no value for. */
  secretsToSet: string[];
}

/** Loads a backup through the org's API, so an org of either kind takes it alike. */
export async function upload(org: Connection, folder: string): Promise<Restored> {
  // SQLite writes beside a file that it opens, and the backup must stay as it is.
  const scratch = await mkdtemp(join(tmpdir(), "downbeat-restore-"));
  try {
    await copyFile(ledgerPath(folder), ledgerPath(scratch));
    // Before anything is sent, since an org that has begun a restore takes no other backup.
    const damage = findDamage(ledgerPath(scratch)) ?? (await findLoss(folder));
    if (damage !== undefined) {
      const next = "Nothing was restored. Copy the backup again, or use another.";
      throw new UsageError(`The backup in ${folder} is damaged: ${damage}. ${next}`);
    }
    const store = new SqliteStore(ledgerPath(scratch));
    return await load(org, folder, store).finally(() => store.close());
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function load(org: Connection, folder: string, store: Store): Promise<Restored> {
  const { api } = org;
  const item = await store.get(Charters.key(""));
  if (item === undefined) throw new UsageError(`${folder} has a ledger with no org in it.`);
  const charter = { ...item, indexes: {} };
  const reader = new Reader(store);
  await requireAddresses(org, reader);
  const ownSecrets = (await listAll(api.listSecrets, {})).map(({ name }) => name);
  // Two backups of one org may have the same charter, and a second try must not mix them.
  const backup = await checksumOf(ledgerPath(folder));
  await api.beginRestore({ body: { backup, format: charter.format } });

  const blobs = fileBlobs(blobsPath(folder));
  for await (const page of pagesOf((cursor) => readBlobs({ blobs }, cursor)))
    await patiently(() => api.restorePage({ body: { blobs: page } }));
  for await (const rows of rowsOf(store, charter))
    await patiently(() => api.restorePage({ body: { rows } }));

  const secretsToSet: string[] = [];
  const secrets = localSecrets(secretsPath(folder), {});
  for (const { name } of await reader.all(SecretEntries)) {
    if (ownSecrets.includes(name)) continue;
    const value = await secrets.resolve(`ref:secret/${name}`);
    if (value === undefined) secretsToSet.push(name);
    else await patiently(() => api.putSecret({ params: { name }, body: { value } }));
  }
  return { status: await patiently(() => api.endRestore({ body: { charter } })), secretsToSet };
}

/** A path on a laptop means nothing to another org, which must be told where the repository is. */
async function requireAddresses({ api, local }: Connection, reader: Reader): Promise<void> {
  const known = (await api.listRepos({})).items.map(({ name }) => name);
  for (const { name, url, removed } of await reader.all(Repos)) {
    if (removed || isRemoteUrl(url) || known.includes(name) || (local && url.startsWith("/")))
      continue;
    throw new UsageError(
      `The backup's repository ${name} is a folder on the machine that made it. Say where it is ` +
        `now, and restore again: downbeat repo add <address> --name ${shellQuote(name)}`,
    );
  }
}

/** All but the charter, in pages that fit a request. */
async function* rowsOf(store: Store, charter: RawRow): AsyncGenerator<RawRow[]> {
  const pages = pagesOf(async (cursor) => {
    const page = await readRows({ store }, cursor);
    if (isRefusal(page)) throw new Error(page.detail);
    return page;
  });
  for await (const page of pages) {
    const rows = page.filter(({ pk, sk }) => pk !== charter.pk || sk !== charter.sk);
    while (rows.length > 0) yield rows.splice(0, firstPage(rows, () => 0).length);
  }
}
