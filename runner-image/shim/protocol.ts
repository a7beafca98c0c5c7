import type { Assignment } from "../../shared/protocol/runner.ts";
import type { Environment } from "../process/environment.ts";
import type { Activation } from "../toolchains/activation.ts";

// The shim is the first program inside a sandbox. It speaks HTTP/2 with the supervisor over its
// standard input and output, which every backend can carry, even from a virtual machine. So no
// socket is mounted, and no secret is in a command line. The shim has no more rights than what it
// starts.

export const PATHS = {
  probe: "/probe",
  step: "/step",
  notices: "/notices",
  tunnel: "/tunnel/",
  server: "/server/",
  serverEnd: "/server-end",
  ready: "/ready",
  exit: "/exit",
} as const;

/** In megabytes. An install has many downloads in flight. */
export const SESSION_LIMITS = { maxSessionMemory: 100 };

export interface Endpoint {
  host: string;
  port: number;
}

export interface Tunnel extends Endpoint {
  isProxy?: true;
}

/** What must be out of reach. The shim answers with those of them that are not. */
export interface Probe {
  files: string[];
  endpoints: Endpoint[];
}

/** An MCP server, which speaks with the supervisor over its standard input and output. */
export interface ServerCommand {
  argv: string[];
  env: Environment;
  cwd: string;
  /** Its folder is its own, and not the checkout's. */
  isScratch: boolean;
}

export interface Step {
  argv: string[];
  cwd: string;
  env: Environment;
  /** In a container: start from the image's variables, and put its programs first. */
  fromImage: boolean;
  /** The repository's toolchains, which come before the machine's or the image's. */
  tools?: Activation;
  services: Assignment["services"];
  /** If given, the program starts only once the supervisor has heard from all its MCP servers. */
  servers?: ServerCommand[];
  /** An agent starts even if a service does not, since its task may be to fix the service. */
  isAgent: boolean;
  /** Addresses on the sandbox's own loopback that lead to the same on the supervisor's. */
  tunnels: Tunnel[];
}

export type Exit = { code: number | null } | { unstartable: string };
