import type { Tree } from "../../shared/detection/tree.ts";
import { ALLOW_ALL, covers } from "../../shared/protocol/hosts.ts";
import type { Commands } from "../../shared/protocol/suite.ts";
import { type Finding, finding } from "../../shared/protocol/task.ts";
import { clip } from "../../shared/protocol/text.ts";
import type { Environment } from "../process/environment.ts";
import { detectHosts } from "./detect-hosts.ts";

/** Warns of the hosts that a commit seems to need on this machine, and that are not allowed. */
export async function checkHosts(
  tree: Tree,
  commands: Commands,
  { env, allowedHosts }: { env: Environment; allowedHosts: string[] },
  name: string,
): Promise<Finding[]> {
  const { all, unasked } = await detectHosts(tree, commands, { env });
  const lacking = all.filter((host) => !covers(allowedHosts, host));
  if (lacking.length === 0) return [];
  const needs = [...lacking, ...unasked.map((manager) => `${manager}'s registry`)].join(", ");
  const detail = `Its setup seems to need ${clip(needs, 1500)}. If you trust them: ${ALLOW_ALL}`;
  return [finding(name, "warning", detail)];
}
