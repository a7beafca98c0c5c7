import type { CodeHost } from "../kernel/core/forge.ts";
import { fullNameOf, GITEA } from "./address.ts";
import { MARKDOWN } from "./markdown.ts";
import { giteaSignatures } from "./signatures.ts";

export const giteaHost: CodeHost = {
  name: GITEA.name,
  addressSetting: "gitea.url",
  address: ({ gitea }) => gitea.url,
  nameOf: ({ gitea }, url) => fullNameOf(gitea, url),
  // Only a user's password can make a token.
  mintCredential: async () => undefined,
  defaultToken: ({ gitea }) => gitea.token,
  listensFor: ({ gitea }) => [gitea.url, gitea.token !== undefined, gitea.label].join(),
  defuse: (message) => MARKDOWN.defuse(message),
  signatures: giteaSignatures,
};
