import type { ServiceCall } from "../kernel/core/connector.ts";
import type { Repo } from "../ledger/rows/org.ts";
import type { Config } from "../protocol/config.ts";

export const GITLAB = { name: "gitlab", title: "GitLab" };

/** Starts the id of a delivery that no webhook brought. */
export const FOUND = "found-";

type Org = Pick<ServiceCall, "config" | "repos">;

/** A repository on gitlab.com may be only a remote, so that alone sets nothing going. */
export function isConnected({ gitlab }: Config): boolean {
  return (gitlab.webhookSecret ?? gitlab.token) !== undefined;
}

/** `group/subgroup/name`, for a project on the org's GitLab. No other host is sent its credentials. */
export function pathOf({ gitlab }: Config, url: string): string | undefined {
  const prefix = `${gitlab.url}/`.toLowerCase();
  if (!url.toLowerCase().startsWith(prefix)) return undefined;
  const path = url.slice(prefix.length).replace(/(\.git)?\/?$/, "");
  const parts = path.split("/");
  const isPath = parts.length > 1 && parts.every((part) => /^(?!\.\.?$|-$)[\w.-]+$/.test(part));
  return isPath ? path : undefined;
}

export function reposOn({ config, repos }: Org): Repo[] {
  return repos.filter(({ url, removed }) => !removed && pathOf(config, url) !== undefined);
}

export function tokenOf({ gitlab }: Config, { settings }: Repo): string | undefined {
  return settings.token ?? gitlab.token;
}

/** The references of all the tokens that the org uses at GitLab. */
export function tokensOf(org: Org): string[] {
  const own = reposOn(org).map(({ settings }) => settings.token);
  return [...new Set([org.config.gitlab.token, ...own])].filter((one) => one !== undefined);
}
