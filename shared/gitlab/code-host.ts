import type { CodeHost } from "../kernel/core/forge.ts";
import { MARKDOWN } from "./markdown.ts";
import { GITLAB, pathOf } from "./settings.ts";
import { gitLabSignatures } from "./signatures.ts";

export const gitLabHost: CodeHost = {
  name: GITLAB.name,
  addressSetting: "gitlab.url",
  address: ({ gitlab }) => gitlab.url,
  nameOf: pathOf,
  // No access token can make a narrower one, or one that lasts less than a day.
  mintCredential: async () => undefined,
  defaultToken: ({ gitlab }) => gitlab.token,
  listensFor: ({ gitlab }) => [gitlab.url, gitlab.webhookSecret !== undefined, gitlab.label].join(),
  defuse: (message) => MARKDOWN.defuse(message),
  signatures: gitLabSignatures,
};
