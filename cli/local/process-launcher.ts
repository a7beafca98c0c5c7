import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { toolchainOf } from "../../runner-image/cache/key.ts";
import { type Environment, supervisorEnvironment } from "../../runner-image/process/environment.ts";
import { removeFolder } from "../../runner-image/process/remove.ts";
import { endTreeGracefully, signalProcess } from "../../runner-image/process/tree.ts";
import type { SandboxChoice } from "../../runner-image/sandbox/choice.ts";
import type { Launcher, LaunchRequest, Runner } from "../../shared/kernel/core/ports.ts";
import { clipMiddle } from "../../shared/protocol/text.ts";
import { answerFor, type BeatRunner } from "./beat-runner.ts";
import {
  type Identity,
  identify,
  isAlive,
  type RunnerRecord,
  RunnerRecords,
} from "./runner-records.ts";
import { temporaryFolder } from "./temporary.ts";
import { UnsavedVolumes } from "./unsaved-volumes.ts";

/** The time that a runner has for its checkpoint, between SIGTERM and SIGKILL. */
const GRACE_MS = 30_000;
const POLL_MS = 25;
const STDERR_FILE = "runner.log";

export interface LauncherOptions {
  /** Folders for the records of runners, and of the edits that they have left on disk. */
  records: string;
  unsaved: string;
  /** The command line that starts a runner. */
  argv: string[];
  env: Environment;
  apiUrl(): string;
  sandbox(image?: string): Promise<SandboxChoice>;
  runner?: BeatRunner;
  /** Awaited before the runner's files are removed. Must not reject. */
  onExit(beat: string, detail: string): Promise<void>;
  onError(error: unknown): void;
}

/** Runs each beat in a child process, in a folder of its own. */
export class ProcessLauncher implements Launcher {
  private readonly options: LauncherOptions;
  private readonly records: RunnerRecords;
  private readonly unsaved: UnsavedVolumes;
  /** This process's runners, until they have ended and been cleared away. */
  private readonly children = new Map<string, Promise<void>>();

  constructor(options: LauncherOptions) {
    this.options = options;
    this.records = new RunnerRecords(options.records);
    this.unsaved = new UnsavedVolumes(options.unsaved, this.records);
  }

  async toolchain(image?: string): Promise<string> {
    const { sandbox, env } = this.options;
    return await toolchainOf({ choice: await sandbox(image), env: supervisorEnvironment(env) });
  }

  async launch({ beat, claimToken, image }: LaunchRequest): Promise<undefined> {
    const [sandbox] = await Promise.all([this.options.sandbox(image), this.endLeftovers()]);
    // The folder is outside the repository, since many tools look for settings in the folders
    // above.
    const temporary = temporaryFolder(this.options.env);
    const directory = join(temporary, `downbeat-${randomBytes(6).toString("hex")}`);
    const record = { launcher: identify(process.pid), directory };
    if (!this.records.create(beat, record)) return;
    try {
      mkdirSync(directory, { mode: 0o700 });
      const child = this.spawnRunner({ beat, claimToken }, directory, sandbox);
      if (child.pid === undefined) throw (await once(child, "error"))[0];
      if (this.options.runner) answerFor(child, this.options.runner);
      const ended = this.watch(beat, child, directory).catch(this.options.onError);
      this.children.set(
        beat,
        ended.finally(() => this.children.delete(beat)),
      );
      this.records.replace(beat, { ...record, runner: identify(child.pid) });
    } catch (error) {
      await this.clear(beat, record);
      throw error;
    }
  }

  async stop(beat: string): Promise<void> {
    const record = this.records.read(beat);
    // A runner that is being started just now will have its claim refused, and exit.
    if (record === undefined || isStarting(record)) return;
    if (isAlive(record.runner)) await terminate(record.runner);
    await this.clear(beat, record);
  }

  async list(): Promise<Runner[]> {
    return this.records.beats().flatMap((beat) => {
      const record = this.records.read(beat);
      if (record === undefined) return [];
      // This process hears of its own children's exits, and with more detail.
      const running = this.children.has(beat) || isStarting(record) || isAlive(record.runner);
      return { beat, exit: running ? undefined : "its runner is gone" };
    });
  }

  /** Tells this process's runners to push a checkpoint and leave. */
  async interruptOwn(): Promise<void> {
    const runners = [...this.children.keys()].map((beat) => this.records.read(beat)?.runner);
    await Promise.all(runners.filter(isAlive).map(terminate));
  }

  async ownEnded(): Promise<void> {
    await Promise.all(this.children.values());
  }

  /** A killed runner's push may go on for seconds, with the lock of a ref that the next one needs. */
  private async endLeftovers(): Promise<void> {
    const records = this.records.beats().flatMap((beat) => this.records.read(beat) ?? []);
    const dead = records.filter((record) => !isStarting(record) && !isAlive(record.runner));
    await Promise.all(dead.map(({ directory }) => directory && endTreeGracefully({ directory })));
  }

  private spawnRunner(
    { beat, claimToken }: Pick<LaunchRequest, "beat" | "claimToken">,
    directory: string,
    sandbox: SandboxChoice,
  ): ChildProcess {
    const { argv, env, apiUrl, runner } = this.options;
    const [program = "", ...args] = argv;
    // A file and not a pipe, which would break under a runner that outlives this process.
    const stderr = openSync(join(directory, STDERR_FILE), "w");
    try {
      return spawn(program, args, {
        cwd: directory,
        env: {
          ...supervisorEnvironment(env),
          DOWNBEAT_SANDBOX: JSON.stringify(sandbox),
          DOWNBEAT_API_URL: apiUrl(),
          DOWNBEAT_CLAIM_TOKEN: claimToken,
          DOWNBEAT_WORK_DIR: directory,
          DOWNBEAT_UNSAVED: JSON.stringify(this.unsaved.before(beat)),
          ...(runner && { DOWNBEAT_ASK_CALLER: "true" }),
        },
        // Out of reach of the terminal's Ctrl-C, which would kill git in mid-push.
        detached: true,
        stdio: ["ignore", "ignore", stderr, "ipc"],
      });
    } finally {
      closeSync(stderr);
    }
  }

  private async watch(beat: string, child: ChildProcess, directory: string): Promise<void> {
    await once(child, "exit");
    const said = await readFile(join(directory, STDERR_FILE), "utf8").catch(() => "");
    const how = child.signalCode
      ? `was killed by ${child.signalCode}`
      : `exited with code ${child.exitCode}`;
    const detail = `its runner ${how} before it reported. ${clipMiddle(said.trim(), 1000)}`;
    await this.options.onExit(beat, detail.trim());
    await this.clear(beat, { directory });
  }

  private async clear(beat: string, { directory }: RunnerRecord): Promise<void> {
    if (directory !== undefined) {
      // A runner that was killed outright leaves its agent or its git behind.
      await endTreeGracefully({ directory });
      await this.unsaved.keep(beat, directory);
      await removeFolder(directory);
    }
    await this.unsaved.tidy(beat);
    this.records.remove(beat);
  }
}

function isStarting(record: RunnerRecord): boolean {
  return record.runner === undefined && isAlive(record.launcher);
}

async function terminate(runner: Identity): Promise<void> {
  signalProcess(runner.pid, "SIGTERM");
  // A suspended runner could not act on SIGTERM.
  signalProcess(runner.pid, "SIGCONT");
  const deadline = performance.now() + GRACE_MS;
  while (isAlive(runner) && performance.now() < deadline) await sleep(POLL_MS);
  if (isAlive(runner)) await endTreeGracefully({ leader: runner.pid });
}
