import * as z from "zod";
import { signatureRules } from "../connector/signatures.ts";
import { unless } from "../connector/trouble.ts";
import { GITEA } from "./address.ts";
import { listOf, read } from "./api.ts";
import { apiOf } from "./repositories.ts";

const Rule = z.object({ rule_name: z.string(), require_signed_commits: z.boolean() });
const Branch = z.object({ effective_branch_protection_name: z.string() });

/** Only a repository's admin is shown its rules. Of those that match a branch, Gitea says which holds. */
export const giteaSignatures = signatureRules(GITEA, async (call, repo, branches) => {
  const api = await apiOf(call, repo);
  const rules = await read(listOf(Rule), api.repos.repoListBranchProtection(...api.repo));
  const strict = rules.flatMap((rule) => (rule.require_signed_commits ? rule.rule_name : []));
  if (strict.length === 0) return [];
  const required: string[] = [];
  for (const name of branches) {
    const asked = api.repos.repoGetBranch(...api.repo, encodeURIComponent(name));
    const branch = await read(Branch, asked).catch(unless(404));
    if (branch && strict.includes(branch.effective_branch_protection_name)) required.push(name);
  }
  return required;
});
