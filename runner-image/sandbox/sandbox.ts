import { join } from "node:path";
import { ALLOW_ALL } from "../../shared/protocol/hosts.ts";
import type { Assignment } from "../../shared/protocol/runner.ts";
import { isGreen } from "../../shared/protocol/suite.ts";
import type { Redactor } from "../../shared/secrets/redactor.ts";
import { Blocked } from "../blocked.ts";
import type { Submodules } from "../git/submodules/submodules.ts";
import type { BeatLog } from "../log.ts";
import { requireRoom } from "../process/disk.ts";
import type { Environment } from "../process/environment.ts";
import type { ProcessResult } from "../process/run.ts";
import { mask, maskingFilter } from "../secrets/mask.ts";
import type { Step } from "../shim/protocol.ts";
import type { SandboxSpec } from "./backend.ts";
import type { StepServers } from "./channel.ts";
import { Confinement } from "./confinement.ts";
import { endpointOf } from "./folders.ts";
import { relayEnvironment, tunnelsFor } from "./step-network.ts";
import { Volume } from "./volume.ts";

const OUTPUT_CHARACTERS = 8000;
const ONE_STEP = `To allow at once all the hosts that setup seems to need: ${ALLOW_ALL}`;

export interface SandboxParts {
  spec: SandboxSpec;
  assignment: Pick<
    Assignment,
    "trust" | "allowedHosts" | "services" | "env" | "setupEnv" | "secrets" | "mcpServers"
  >;
  /** The preflight checks that the API cannot be reached. */
  apiUrl: string;
  log: Pick<BeatLog, "write" | "note">;
  redactor: Redactor;
  signal: AbortSignal;
  submodules?: Submodules;
}

export interface StepOptions {
  timeoutSeconds: number;
  env?: Environment;
  /** Setup has the allowed hosts under every posture, and runs with no services. */
  isSetup?: boolean;
  isAgent?: boolean;
  servers?: StepServers;
  /** Gets all of the masked output, of which the result has only the ends. */
  onOutput?(text: string): void;
}

/** The one way in which code from the repository or an agent is run. */
export class Sandbox {
  readonly volume: Volume;
  readonly spec: SandboxSpec;
  private readonly parts: SandboxParts;
  private readonly confinement: Confinement;
  private tools: Step["tools"];

  constructor(parts: SandboxParts) {
    const { spec, apiUrl, signal, assignment } = parts;
    this.parts = parts;
    this.spec = spec;
    this.confinement = new Confinement(spec, spec.relays && endpointOf(apiUrl));
    this.volume = new Volume(spec, this.confinement.backend, signal, parts.submodules);
    const lack = this.lack();
    if (assignment.trust !== "standard" && lack !== undefined) {
      throw new Blocked("sandbox", `Its trust is ${assignment.trust}, which needs ${lack}`);
    }
  }

  /** The command line, inside, of one of the runner's own programs. */
  program(name: string): string[] {
    return [this.confinement.backend.node, join(this.parts.spec.programs, name)];
  }

  /** Sets the repository's toolchains for the steps that follow. */
  useTools(tools: Step["tools"]): void {
    this.tools = tools;
  }

  async run(argv: string[], options: StepOptions): Promise<ProcessResult> {
    const { spec, assignment, log, redactor, signal } = this.parts;
    const { relays } = spec;
    const { timeoutSeconds, isSetup = false, isAgent = false } = options;
    const online = isSetup || assignment.trust === "standard";
    relays?.setOpen(online);
    const step = {
      argv,
      cwd: this.volume.paths.checkout,
      env: this.environment(options),
      services: isSetup ? [] : assignment.services,
      isAgent,
      tools: this.tools,
      tunnels: relays ? tunnelsFor(relays, online ? assignment.allowedHosts : []) : [],
    };
    const result = await this.confinement
      .run(
        step,
        {
          timeoutSeconds,
          outputLimit: OUTPUT_CHARACTERS,
          directory: this.volume.paths.root,
          signal,
          filter: () => maskingFilter(redactor),
          onOutput(text) {
            log.write(text);
            options.onOutput?.(text);
          },
        },
        options.servers,
      )
      .finally(() => relays?.setOpen(false));
    if (!isGreen(result)) await requireRoom(spec.directory);
    // The program's own error seldom says why it had no network.
    const refusals = (relays?.takeRefusals() ?? []).map((text) => mask(text, redactor));
    if (isSetup && refusals.length > 0) refusals.push(ONE_STEP);
    for (const refusal of refusals) {
      log.note(refusal);
      options.onOutput?.(`\n${refusal}`);
    }
    return { ...result, output: [result.output, ...refusals].join("\n") };
  }

  private environment({ env }: StepOptions): Environment {
    const { spec, assignment } = this.parts;
    const { backend } = this.confinement;
    const { home, tmp } = this.volume.paths;
    // Yarn 1, for one, will not start if a settings file names a variable that is not defined.
    const blanks = Object.keys(assignment.setupEnv).map((name) => [name, ""]);
    return {
      ...Object.fromEntries(blanks),
      ...backend.env,
      // Nothing more that CI would not set. With no terminal, programs neither page nor prompt.
      CI: "true",
      ...(spec.relays && relayEnvironment(spec.relays, home)),
      ...assignment.env,
      ...env,
      // With no sandbox, toolchains are left to find themselves in the user's own home.
      ...(backend.hidesFiles && { HOME: home }),
      TMPDIR: backend.env.TMPDIR ?? tmp,
    };
  }

  /** What keeps this sandbox from enforcing a posture below standard. */
  private lack(): string | undefined {
    const { relays, choice } = this.parts.spec;
    const { hidesFiles, loopback } = this.confinement.backend;
    if (!hidesFiles)
      return choice.refusal ? undefined : "a sandbox, and there is none. See `downbeat doctor`.";
    if (relays === undefined) return "a sealed network, and this deployment's is open.";
    return loopback === "shared" ? "a closed loopback. Unset `sandbox.shareLoopback`." : undefined;
  }
}
