import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Blocked } from "../../blocked.ts";
import type { ExecResult } from "../../process/exec.ts";
import type { LfsObject } from "../large-files.ts";
import type { Mirror } from "../mirror.ts";
import { type CredentialSource, credentialEnv, credentialHelperFor } from "../remote.ts";
import type { LfsClient } from "./client.ts";
import { formatPointer } from "./pointers.ts";
import type { LfsHost } from "./store.ts";

const OBJECTS_PER_PUSH = 500;
const OWN_ADDRESS = "^(lfs\\.(push)?url|remote\\.origin\\.lfs(push)?url)$";
/** How git-lfs begins the line about an object that the server does not have. */
const NOT_THERE = /^\[[0-9a-f]{64}\] .*\[(404|410)\]/m;

/** git-lfs would try a refused credential without end, so one that it erases is given no more. */
const ONCE_REFUSED = `!f() { [ "$1" = erase ] && : >"$REFUSED"; [ -e "$REFUSED" ] && echo quit=1; }; f`;

export interface HttpHostOptions {
  url: string;
  credential: CredentialSource;
  mirror: Mirror;
  client: LfsClient;
  trustedBase: string;
}

/** The LFS server at a repository's own address. No other is ever asked. */
export function httpHost(options: HttpHostOptions): LfsHost {
  const { url, credential, client } = options;
  const [helpers, lend] = credentialHelperFor(url);
  const settings = [`remote.origin.url=${url}`, `${helpers}=${ONCE_REFUSED}`, `${helpers}=${lend}`];
  const refused = join(client.folder, "refused");
  const transfer = async (args: string[]): Promise<ExecResult> => {
    await refuseOtherServer(options);
    const flags = settings.flatMap((setting) => ["-c", setting]);
    await rm(refused, { force: true });
    const env = { ...credentialEnv(await credential()), REFUSED: refused };
    return await client.tryGit([...flags, "lfs", ...args], env);
  };
  return {
    async download(objects) {
      const result = await transfer(["fetch", "origin", await commitWith(objects, client)]);
      if (result.exitCode !== 0 && !NOT_THERE.test(result.stderr)) throw failure("fetch", result);
    },
    async upload(objects) {
      for (let at = 0; at < objects.length; at += OBJECTS_PER_PUSH) {
        const oids = objects.slice(at, at + OBJECTS_PER_PUSH).map(({ oid }) => oid);
        const result = await transfer(["push", "--object-id", "origin", ...oids]);
        if (result.exitCode !== 0) throw failure("push", result);
      }
    },
    adviceFor: () => "Run `git lfs push --all origin` in a clone that has it.",
  };
}

/** git-lfs fetches only by commit, so this makes one that has just these pointers. */
async function commitWith(objects: LfsObject[], client: LfsClient): Promise<string> {
  const ref = "refs/heads/wanted";
  const script = [
    `commit ${ref}\ncommitter Downbeat <lfs@downbeat.invalid> 0 +0000\ndata 0\n`,
    ...objects.map((one) => `M 644 inline ${one.oid}\ndata <<END\n${formatPointer(one)}END\n`),
  ];
  await client.git(["fast-import", "--quiet", "--force"], script.join(""));
  return ref;
}

/** The team's clones would look for new content on that server, and not find it. */
async function refuseOtherServer({ mirror, trustedBase, url }: HttpHostOptions): Promise<void> {
  const args = ["config", "--no-includes", "--blob", `${trustedBase}:.lfsconfig`];
  const { stdout } = await mirror.tryGit([...args, "--get-regexp", OWN_ADDRESS]);
  const bare = (address: string): string =>
    address.replace(/(?<=\/\/)[^/]*@|(\.git)?(\/info\/lfs)?\/*$/g, "").toLowerCase();
  const other = stdout.match(/(?<= ).+/g)?.find((address) => bare(address) !== bare(url));
  if (other === undefined) return;
  throw new Blocked(
    "lfs",
    `The repository's .lfsconfig keeps Git LFS files at ${bare(other)}. Downbeat sends its ` +
      "credential and your content only to the repository's own address.",
  );
}

/** A storage address carries its signature in its query. */
function failure(verb: string, { stderr }: ExecResult): Error {
  const said = stderr.replace(/(?<=https?:\/\/[^\s?]+)\?[^\s"]+/g, "");
  const hint = /Forbidden|proxyconnect/.test(said)
    ? "\nOn AWS, a host that stores the content must be listed in `lfsHosts`."
    : "";
  return new Error(`git lfs ${verb} failed: ${said}${hint}`);
}
