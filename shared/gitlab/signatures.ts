import { signatureRules } from "../connector/signatures.ts";
import { read } from "./client.ts";
import { openProject } from "./project.ts";
import { PushRule } from "./replies.ts";
import { GITLAB, isConnected } from "./settings.ts";

/** A push rule holds for every branch. The free tier has none, and only a Maintainer is shown one. */
export const gitLabSignatures = signatureRules(GITLAB, async (call, repo, branches) => {
  if (!isConnected(call.config)) return [];
  const { id, api } = await openProject(call, repo);
  const rule = await read(PushRule, api.pushRules.show(id));
  return rule?.reject_unsigned_commits ? branches : [];
});
