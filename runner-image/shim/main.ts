import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { writeSync } from "node:fs";
import { type ClientHttp2Stream, connect } from "node:http2";
import { createServer } from "node:net";
import { Duplex } from "node:stream";
import { json } from "node:stream/consumers";
import { describeError } from "../../shared/protocol/text.ts";
import type { Environment } from "../process/environment.ts";
import { Pipe } from "../process/pipe.ts";
import { environmentOf, programOf } from "./environment.ts";
import { divertOwn } from "./own-servers.ts";
import { findReachable } from "./probe.ts";
import {
  type Exit,
  PATHS,
  type Probe,
  SESSION_LIMITS,
  type Step,
  type Tunnel,
} from "./protocol.ts";
import { runServer } from "./servers.ts";
import { startServices } from "./services.ts";
import { Splicer } from "./splice.ts";

const STANDARD_ERROR = 2;
/** A CI runner's, whatever the user's is. */
const UMASK = 0o022;

const supervisor = connect("http://supervisor", {
  ...SESSION_LIMITS,
  createConnection: () => Duplex.from({ readable: process.stdin, writable: process.stdout }),
});
// The supervisor is gone. In its own namespace, all that the shim started ends with it.
for (const event of ["close", "error"]) supervisor.on(event, () => process.exit(1));
// A script's `kill 0` reaches this process too, which must live to report how that script ended.
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => undefined);

function post(path: string): ClientHttp2Stream {
  return supervisor.request({ ":method": "POST", ":path": path });
}

async function ask<Reply>(path: string, body: unknown): Promise<Reply> {
  return (await json(post(path).end(JSON.stringify(body)))) as Reply;
}

/** An address that cannot be had, such as a low port, is simply not reachable. */
async function tunnel(splicer: Splicer, endpoint: Tunnel, index: number): Promise<void> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    const onward = (): void => splicer.splice(socket, post(PATHS.tunnel + index));
    if (endpoint.isProxy) divertOwn(socket, onward);
    else onward();
  });
  await Promise.allSettled([once(server.listen(endpoint), "listening")]);
}

async function run(step: Step): Promise<Exit> {
  const splicer = new Splicer(post(PATHS.notices));
  await Promise.all(step.tunnels.map((endpoint, index) => tunnel(splicer, endpoint, index)));
  process.umask(UMASK);
  const base = environmentOf(step);
  const services = await startServices(step.services, step.cwd, base);
  if (services.trouble !== undefined) {
    writeSync(STANDARD_ERROR, services.trouble);
    if (!step.isAgent) return { code: 1 };
  }
  if (step.servers !== undefined) {
    startServers(step, base, services.env);
    if (!(await ask<boolean>(PATHS.ready, {}))) return { code: 1 };
  }
  return await execute(step, services.env);
}

/** The servers end with the step, as all its processes do. */
function startServers(step: Step, base: Environment, env: Environment): void {
  const ofServices = Object.entries(env).filter(([name, value]) => value !== base[name]);
  const machine = {
    ...(step.tools ? environmentOf({ ...step, tools: undefined }) : base),
    ...Object.fromEntries(ofServices),
  };
  step.servers?.forEach(async (command, at) => {
    const pipes = post(PATHS.server + at);
    const words = await runServer(command, { checkout: step.cwd, env, machine }, pipes);
    // The supervisor must know why before it sees the stream end.
    await ask(PATHS.serverEnd, { at, words });
    pipes.resume().end();
  });
}

async function execute(step: Step, env: Environment): Promise<Exit> {
  const start = (output: number): ChildProcess =>
    spawn(programOf(step), step.argv.slice(1), {
      cwd: step.cwd,
      env,
      stdio: ["ignore", output, output],
    });
  let pipe: Pipe | undefined;
  try {
    pipe = Pipe.open();
    pipe?.reader.pipe(process.stderr);
    const [code] = await once(pipe?.handTo(start) ?? start(STANDARD_ERROR), "exit");
    return { code };
  } catch (error) {
    return { unstartable: describeError(error) };
  } finally {
    const rest = pipe?.takeRest();
    if (rest) await new Promise((done) => process.stderr.write(rest, done));
  }
}

async function main(): Promise<void> {
  const reached = await findReachable(await ask<Probe>(PATHS.probe, {}));
  const step = await ask<Step | null>(PATHS.step, reached);
  if (step !== null) await ask(PATHS.exit, await run(step));
  process.exit(0);
}

void main();
