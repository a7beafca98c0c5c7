import { createServer, type ServerHttp2Stream } from "node:http2";
import { connect, type Socket } from "node:net";
import { Duplex, type Readable, type Writable } from "node:stream";
import * as z from "zod";
import { parseJson } from "../../shared/protocol/validation.ts";
import {
  type Exit,
  PATHS,
  type Probe,
  SESSION_LIMITS,
  type ServerCommand,
  type Step,
} from "../shim/protocol.ts";
import { Splicer } from "../shim/splice.ts";

const MAX_MESSAGE_CHARACTERS = 100_000;

const Reached = z.array(z.string()).catch(["give no account of itself"]);
const Ending = z.union([
  z.object({ code: z.number().int().nullable() }),
  z.object({ unstartable: z.string() }),
]);

const ServerEnd = z.object({ at: z.number().int(), words: z.string() });

/** The MCP servers that run beside a step. `at` is a command's place in the list. */
export interface StepServers {
  commands: ServerCommand[];
  attach(at: number, pipes: Duplex): void;
  noteEnd(at: number, words: string): void;
  /** Whether the step's program may start. */
  ready(): Promise<boolean>;
}

/**
 * The supervisor's end of the talk with one shim. Once the step has begun, untrusted code can speak
 * in the shim's name, and gains by that only the tunnels, the exit code and the say over its
 * own MCP servers that it has anyway.
 */
export class Channel {
  /** What the shim could reach and should not. Undefined until the shim has said. */
  reached: string[] | undefined;
  /** The shim's report, and not the launcher's code: srt exits 0 if its child is killed. */
  exit: Exit | undefined;
  private readonly probe: Probe;
  private readonly step: Step;
  private readonly sockets = new Set<Socket>();
  private readonly servers: StepServers | undefined;
  private isReady: Promise<boolean> | undefined;
  private splicer: Splicer | undefined;

  constructor(probe: Probe, step: Step, servers?: StepServers) {
    this.probe = probe;
    this.step = { ...step, servers: servers?.commands };
    this.servers = servers;
  }

  open(writable: Writable, readable: Readable): void {
    const server = createServer(SESSION_LIMITS).on(
      "stream",
      (stream: ServerHttp2Stream, headers) => {
        this.serve(stream.on("error", ignore), headers[":path"] ?? "").catch(() =>
          stream.destroy(),
        );
      },
    );
    server.emit("connection", Duplex.from({ readable, writable }).on("error", ignore));
  }

  close(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  private async serve(stream: ServerHttp2Stream, path: string): Promise<void> {
    stream.respond();
    if (path === PATHS.notices) {
      this.splicer ??= new Splicer(stream);
      return;
    }
    const endpoint = this.step.tunnels.find((_, at) => path === PATHS.tunnel + at);
    if (endpoint !== undefined && this.splicer !== undefined) {
      const socket = connect({ ...endpoint, allowHalfOpen: true, noDelay: true });
      this.sockets.add(socket.on("close", () => this.sockets.delete(socket)));
      return this.splicer.splice(socket, stream);
    }
    const server = this.step.servers?.findIndex((_, at) => path === PATHS.server + at) ?? -1;
    if (server >= 0) return this.servers?.attach(server, stream);
    if (path === PATHS.ready) {
      this.isReady ??= this.servers?.ready();
      const isReady = await this.isReady;
      return void stream.resume().end(String(isReady === true));
    }
    let text = "";
    stream.setEncoding("utf8").on("data", (chunk: string) => {
      text = (text + chunk).slice(0, MAX_MESSAGE_CHARACTERS);
    });
    stream.on("end", () => stream.end(JSON.stringify(this.answer(path, parseJson(text)))));
  }

  private answer(path: string, message: unknown): Probe | Step | null {
    if (path === PATHS.exit) this.exit ??= Ending.safeParse(message).data;
    const ended = path === PATHS.serverEnd ? ServerEnd.safeParse(message).data : undefined;
    if (ended !== undefined) this.servers?.noteEnd(ended.at, ended.words);
    if (this.reached !== undefined) return null;
    if (path !== PATHS.step) return this.probe;
    this.reached = Reached.parse(message);
    return this.reached.length === 0 ? this.step : null;
  }
}

/** The other end may die at any moment, and its exit says all that there is to say. */
function ignore(): undefined {
  return undefined;
}
