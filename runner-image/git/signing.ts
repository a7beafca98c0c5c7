import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Identity, Signing } from "../../shared/protocol/commits.ts";
import { describeError } from "../../shared/protocol/text.ts";
import { Blocked } from "../blocked.ts";
import { runProcess } from "../process/run.ts";
import { identityEnv, type Mirror } from "./mirror.ts";
import { type Signer, withKey } from "./signing-key.ts";

/** Time for a person who is there to touch a key. One who is away must not be waited for. */
const SIGN_SECONDS = 30;
const SIGNED = /^gpgsig(-sha256)? /m;

const ADVICE: Record<Signing["kind"], string> = {
  own:
    "Your git signs commits (`commit.gpgsign`), and Downbeat cannot type a passphrase. Load the " +
    "key into its agent (`ssh-add`, or sign once with gpg), or set `commits.signingKey`.",
  key: "Check that `commits.signingKey` is an SSH or OpenPGP private key with no passphrase.",
};

export interface NewCommits {
  head: string;
  /** What they were made on. These, and their history, stay as they are. */
  onto: string[];
}

/**
 * Makes new commits again with signatures, and returns what each has become. Signing comes last, so
 * the key vouches for nothing that was only tried.
 */
export async function signCommits(
  mirror: Mirror,
  signing: Signing | undefined,
  { head, onto }: NewCommits,
  seconds = SIGN_SECONDS,
): Promise<(commit: string) => string> {
  const signed = new Map<string, string>();
  const renamed = (commit: string): string => signed.get(commit) ?? commit;
  if (signing === undefined) return renamed;
  const listing = await mirror.git([
    "rev-list",
    "--reverse",
    "--topo-order",
    head,
    "--not",
    ...onto,
  ]);
  if (listing === "") return renamed;

  const signAll = async (signer: Signer): Promise<void> => {
    for (const commit of listing.split("\n"))
      signed.set(commit, await sign(mirror, signer, { commit, renamed, seconds }));
  };
  try {
    await (signing.kind === "own" ? signAll(signing) : withKey(mirror, signing.key, signAll));
  } catch (error) {
    const problem = `A commit could not be signed, so none was pushed. ${describeError(error)}`;
    throw new Blocked("signing", `${problem}\n${ADVICE[signing.kind]}`);
  }
  return renamed;
}

interface Order {
  commit: string;
  renamed(commit: string): string;
  seconds: number;
}

async function sign(mirror: Mirror, signer: Signer, order: Order): Promise<string> {
  const format = "--format=format:%T%n%P%n%an%n%ae%n%cn%n%ce%n%B";
  const { stdout } = await mirror.checkedGit(["show", "--no-patch", format, order.commit]);
  const [tree = "", parents = "", ...rest] = stdout.split("\n");
  const [author, committer] = [rest.splice(0, 2), rest.splice(0, 2)];
  const identity = ([name = "", email = ""]: string[]): Identity => ({ name, email });
  const message = join(mirror.home, "message");
  await writeFile(message, rest.join("\n"));

  // With no terminal and no askpass, a key that wants its passphrase fails at once. An agent can
  // still put up a prompt of its own, which the time limit ends.
  const run = await runProcess({
    argv: [
      "git",
      ...Object.entries(signer.config).flatMap(([name, value]) => ["-c", `${name}=${value}`]),
      ...["commit-tree", "-S", "-F", message, tree],
      ...parents.split(" ").flatMap((parent) => ["-p", order.renamed(parent)]),
    ],
    cwd: signer.cwd,
    env: {
      ...mirror.env,
      XDG_CONFIG_HOME: undefined,
      ...signer.env,
      ...identityEnv({ author: identity(author), committer: identity(committer) }),
      GIT_DIR: mirror.gitDirectory,
      GIT_CONFIG_GLOBAL: join(mirror.home, ".gitconfig"),
      SSH_ASKPASS_REQUIRE: "never",
    },
    timeoutSeconds: order.seconds,
    outputLimit: 2000,
  });
  if (run.timedOut) throw new Error(`The signing program gave no answer in ${order.seconds} s.`);
  const made = run.exitCode === 0 ? /([0-9a-f]{40,64})\s*$/.exec(run.output)?.[1] : undefined;
  // Some versions of git make an unsigned commit when the program leaves no signature.
  const header = made && (await mirror.git(["cat-file", "commit", made])).split("\n\n")[0];
  if (made && SIGNED.test(header ?? "")) return made;
  throw new Error(run.output.trim());
}
