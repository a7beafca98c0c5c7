import * as z from "zod";

const WEB_PORTS = [80, 443];

/** `example.com`, `*.example.com` or an IPv4 address. With no port, it means 80 and 443. */
export const HostPattern = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*(:\d{1,5})?$/, {
    error: 'give a host such as "example.com", "*.example.com" or "example.com:8443", and no URL',
  });

export function isListed(patterns: string[], hostname: string, port: number): boolean {
  const name = hostname.toLowerCase().replace(/\.$/, "");
  return patterns.some((pattern) => {
    const [host = "", only] = pattern.split(":");
    const sameHost = host.startsWith("*.") ? name.endsWith(host.slice(1)) : name === host;
    return sameHost && (only === undefined ? WEB_PORTS.includes(port) : Number(only) === port);
  });
}

/** The pattern that allows just the server of this URL. */
export function hostOf(url: string): string {
  const { hostname, port, protocol } = new URL(url);
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

/** How a person would list a server: without the port, if it is a usual one. */
export function patternFor(hostname: string, port: number): string {
  return WEB_PORTS.includes(port) ? hostname : `${hostname}:${port}`;
}

export function covers(patterns: string[], pattern: string): boolean {
  const [hostname = "", port = 443] = pattern.split(":");
  return isListed(patterns, hostname, Number(port));
}

/** The one step that allows all that a registered repository seems to need. */
export const ALLOW_ALL = "downbeat doctor --allow-hosts";

/** Patterns hold nothing that a shell would act on, so this is safe to paste. */
export function commandToAllow(allowed: string[], more: string[]): string {
  const hosts = JSON.stringify([...new Set([...allowed, ...more])]);
  return `downbeat config set sandbox.allowedHosts '${hosts}'`;
}

export function isRemoteUrl(url: string): boolean {
  return /^https?:\/\//.test(url);
}
