import type { RequestListener } from "node:http";
import type { Dispatcher } from "undici";
import type { ClientOptions } from "../../shared/protocol/call.ts";
import type { Claim } from "../../shared/protocol/runner.ts";
import type { Environment } from "../process/environment.ts";

export const LOOPBACK = "127.0.0.1";

/** All that untrusted code has of a restricted network: two ports on the supervisor's loopback. */
export interface Relays {
  proxyPort: number;
  gatewayPort: number;
  /** Opens the proxy to the allowed hosts, or closes it, for the step that is about to run. */
  setOpen(open: boolean): void;
  /** Has the gateway's port answer under this path too, until the result is called. */
  serve(path: string, listener: RequestListener): () => void;
  /** What to tell a person about the hosts that were refused since the last call. */
  takeRefusals(): string[];
  close(): Promise<void>;
}

/** What the relays need of a claim. */
export interface RelayTerms {
  assignment: { allowedHosts: string[] };
  model: { url: string };
}

/** How the parts of one beat reach what is outside the runner. */
export interface BeatNetwork {
  /** For the supervisor's calls to the API. */
  fetch?: ClientOptions["fetch"];
  gitEnv: Environment;
  /** For the supervisor's transfers to and from the setup cache, and its calls to MCP servers. */
  dispatcher?: Dispatcher;
  /** Absent where untrusted code has the machine's whole network. */
  relays?: Relays;
}

export interface Network {
  /** For the request that claims the beat, which comes before the beat's own network is known. */
  fetch?: ClientOptions["fetch"];
  open(claim: Claim): Promise<BeatNetwork>;
}

export const DIRECT: Network = { open: async () => ({ gitEnv: {} }) };

export function proxyVariables(url: string, except: string): Environment {
  const lower = { http_proxy: url, https_proxy: url, all_proxy: undefined, no_proxy: except };
  const upper = Object.entries(lower).map(([name, value]) => [name.toUpperCase(), value]);
  return { ...lower, ...Object.fromEntries(upper) };
}
