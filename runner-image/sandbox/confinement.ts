import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { clipMiddle, describeError } from "../../shared/protocol/text.ts";
import { Blocked } from "../blocked.ts";
import { type ProcessOptions, type ProcessResult, runProcess } from "../process/run.ts";
import type { Endpoint, Probe, Step } from "../shim/protocol.ts";
import type { Backend, SandboxSpec } from "./backend.ts";
import { bwrap } from "./backends/bwrap.ts";
import { container } from "./backends/container.ts";
import { none } from "./backends/none.ts";
import { otherUser } from "./backends/other-user.ts";
import { srt } from "./backends/srt.ts";
import { Channel, type StepServers } from "./channel.ts";

const BACKENDS = { bwrap, srt, docker: container, podman: container, none, user: otherUser };
const NOTHING: Probe = { files: [], endpoints: [] };

type RunOptions = Omit<ProcessOptions, "argv" | "cwd" | "env">;

/** Runs steps inside a backend. The first is preceded by the preflight, in the same sandbox. */
export class Confinement {
  readonly backend: Backend;
  private readonly spec: SandboxSpec;
  private preflight: Probe | undefined;

  /** `forbidden` is an endpoint of our own. Give one where the network should be restricted. */
  constructor(spec: SandboxSpec, forbidden?: Endpoint) {
    this.spec = spec;
    this.backend = BACKENDS[spec.choice.backend](spec);
    // The canary is readable by all, so that only the sandbox can be what hides it.
    const canary = join(spec.privateDir, "canary");
    writeFileSync(canary, randomUUID(), { mode: 0o644 });
    const files = [canary, ...(spec.choice.org ? [spec.choice.org.ledger] : [])];
    this.preflight = {
      files: this.backend.hidesFiles ? files : [],
      endpoints: forbidden && !spec.choice.shareLoopback ? [forbidden] : [],
    };
  }

  async run(
    step: Omit<Step, "fromImage" | "servers">,
    options: RunOptions,
    servers?: StepServers,
  ): Promise<ProcessResult> {
    const { backend, spec } = this;
    if (spec.choice.refusal !== undefined) throw new Blocked("sandbox", spec.choice.refusal);
    const needsShim =
      backend.hidesFiles ||
      spec.relays !== undefined ||
      step.services.length > 0 ||
      step.tools !== undefined ||
      servers !== undefined;
    if (!needsShim) return await runProcess({ ...options, ...step });

    const tunnels = backend.loopback === "own" ? step.tunnels : [];
    const fromImage = backend.hasImage === true;
    const channel = new Channel(
      this.preflight ?? NOTHING,
      { ...step, tunnels, fromImage },
      servers,
    );
    const launch = backend.wrap([backend.node, join(spec.programs, "shim.js")]);
    let result: ProcessResult | undefined;
    try {
      result = await runProcess({
        ...options,
        ...launch,
        converse: (...ends) => channel.open(...ends),
      });
    } catch (error) {
      throw options.signal?.aborted ? error : this.failedToStart(describeError(error));
    } finally {
      channel.close();
      await backend.sweep?.(result?.exitCode === 0);
    }
    return this.conclude(channel, result, step.argv);
  }

  private conclude(
    { reached, exit }: Channel,
    result: ProcessResult,
    argv: string[],
  ): ProcessResult {
    // A sandbox that did not start must never be taken for a command that failed.
    if (reached === undefined) throw this.failedToStart(clipMiddle(result.output.trim(), 1000));
    if (reached.length > 0) {
      const breach = `code inside it could ${reached.join(", and ")}`;
      const detail = `The sandbox (${this.spec.choice.backend}) failed its preflight: ${breach}.`;
      throw new Blocked("sandbox", `${detail} Nothing was run. See docs/security.md.`);
    }
    this.preflight = undefined;
    if (exit === undefined && !result.timedOut) {
      const lastWords = clipMiddle(result.output.trim(), 1000);
      throw new Error(`The sandbox ended before its command did. Its output: ${lastWords}`);
    }
    if (exit !== undefined && "unstartable" in exit) {
      const hint = this.backend.hidesFiles
        ? " Can the sandbox see it? See `sandbox.readPaths`."
        : "";
      throw new Error(`Cannot start "${argv[0]}": ${exit.unstartable}.${hint}`);
    }
    return { ...result, exitCode: exit?.code ?? null };
  }

  /** A sandbox that has worked in this beat may work again, so its failure is only a fault. */
  private failedToStart(cause: string): Error {
    const message = `The sandbox (${this.spec.choice.backend}) did not start: ${cause}`;
    return this.preflight === undefined ? new Error(message) : new Blocked("sandbox", message);
  }
}
