import { join, resolve } from "node:path";
import type { Duplex } from "node:stream";
import type { Dispatcher } from "undici";
import type { CommandServer, GrantedServer } from "../../shared/protocol/mcp.ts";
import { describeError } from "../../shared/protocol/text.ts";
import type { Redactor } from "../../shared/secrets/redactor.ts";
import type { ProcessResult } from "../process/run.ts";
import type { Sandbox, StepOptions } from "../sandbox/sandbox.ts";
import { mask } from "../secrets/mask.ts";
import type { ServerCommand } from "../shim/protocol.ts";
import { overHttp, overStream } from "./connect.ts";
import { type Front, openFront } from "./front.ts";
import { serverNames } from "./names.ts";
import type { Reply } from "./reply.ts";
import { Screenshots } from "./screenshots.ts";
import { ToolServer } from "./tool-server.ts";

// The supervisor is the only client of every server. It calls a remote one itself, and a command
// through the shim, which starts that beside the agent. Agents reach both by the front.

export interface HubParts {
  sandbox: Sandbox;
  redactor: Redactor;
  /** The supervisor's way out of a sealed network. */
  dispatcher?: Dispatcher;
}

interface Command extends ServerCommand {
  alias: string;
  attach(pipes: Duplex): void;
  lastWords?: string;
}

/** The servers of one step. */
export class Hub {
  readonly servers: ToolServer[];
  readonly commands: Command[] = [];
  readonly screenshots: Screenshots;
  private readonly parts: HubParts;
  private front: Front | undefined;

  constructor(parts: HubParts, specs: GrantedServer[]) {
    this.parts = parts;
    this.screenshots = new Screenshots(parts.sandbox.volume.paths.root);
    const aliases = serverNames(specs.map(({ name }) => name));
    const redact = (text: string): string => parts.redactor.redact(text);
    const way = { dispatcher: parts.dispatcher, env: parts.sandbox.spec.env };
    this.servers = specs.map((spec, at) => {
      const alias = aliases[at] ?? "";
      if (!("url" in spec)) return this.addCommand(spec, alias);
      return new ToolServer({ spec, alias, redact, connect: overHttp(spec, way) });
    });
  }

  /** Gives the addresses at which an agent finds the servers, once `run` has started them. */
  async open(): Promise<Front["endpoints"]> {
    const { relays } = this.parts.sandbox.spec;
    this.front = await openFront(this.servers, (...call) => this.call(...call), relays);
    return this.front.endpoints;
  }

  /** Runs a program once every server has answered. Throws if one does not. */
  async run(argv: string[], options: StepOptions): Promise<ProcessResult> {
    const { commands } = this;
    let problems: string[] | undefined;
    const result = await this.parts.sandbox.run(argv, {
      ...options,
      servers: {
        commands: commands.map(({ argv, env, cwd, isScratch }) => {
          return { argv, env, cwd, isScratch };
        }),
        attach: (at, pipes) => commands[at]?.attach(pipes),
        noteEnd: (at, words) => Object.assign(commands[at] ?? {}, { lastWords: words }),
        ready: async () => {
          const started = await Promise.allSettled(this.servers.map((one) => one.start()));
          problems = started.flatMap((one) => ("reason" in one ? describeError(one.reason) : []));
          return problems.length === 0;
        },
      },
    });
    if (problems?.length === 0) return result;
    // The output has the hosts that the sandbox refused, as when `npx` cannot download a server.
    const reasons = problems ?? ["The MCP servers did not start within the time limit."];
    throw new Error([...reasons, result.output].join("\n").trim());
  }

  /** Why a server was down when it was last called, if one was. */
  get outage(): string | undefined {
    return this.servers.find(({ outage }) => outage !== undefined)?.outage;
  }

  async close(): Promise<void> {
    this.front?.close();
    // A command has ended with its step, and one that never started has nothing to close.
    await Promise.all(this.servers.map((one) => "url" in one.spec && one.close()));
  }

  /** By default it works outside the checkout, so that nothing it writes is committed. */
  private addCommand(spec: CommandServer, alias: string): ToolServer {
    const { checkout, tmp } = this.parts.sandbox.volume.paths;
    const given = spec.cwd?.replace(/^\$\{workspaceFolder\}/, ".");
    const cwd = given === undefined ? join(tmp, `mcp-${alias}`) : resolve(checkout, given);
    const { argv, env } = spec;
    const isScratch = given === undefined;
    const command: Command = { alias, argv, env, cwd, isScratch, attach: () => undefined };
    const pipes = new Promise<Duplex>((attach) => Object.assign(command, { attach }));
    this.commands.push(command);
    return new ToolServer({
      spec,
      alias,
      connect: overStream(pipes),
      redact: (text) => text,
      lastWords: () => mask(command.lastWords ?? "", this.parts.redactor),
    });
  }

  private call(server: ToolServer, tool: string, input = {}): Promise<Reply> {
    const command = this.commands.find(({ alias }) => alias === server.alias);
    return command
      ? this.screenshots.watch(server, command.cwd, tool, input)
      : server.call(tool, input);
  }
}
