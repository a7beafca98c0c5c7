import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { isAlive, RunnerRecords } from "../../cli/local/runner-records.ts";
import { listProcesses, workingDirectoryOf } from "../../runner-image/process/table.ts";
import { createClient } from "../../shared/protocol/client.ts";
import { until } from "./project.ts";

/** A project's org behind a real `downbeat serve`, which can be killed and started again. */
export class ServedOrg {
  constructor(project) {
    this.project = project;
    this.home = project.home;
    this.records = new RunnerRecords(join(this.home, "runners"));
  }

  async start() {
    const flags = ["--name", "pat", "--scope", "admin"];
    this.token ??= (await this.project.json("token", "create", ...flags)).token;
    this.server = this.project.start(["serve", "--port", "0"]);
    const address = () => {
      if (this.server.child.exitCode !== null) throw new Error(this.server.stderr);
      return /Serving on (\S+),/.exec(this.server.stdout)?.[1];
    };
    this.api = createClient({ url: await until(address), token: this.token });
    return this;
  }

  async stop(signal = "SIGTERM") {
    this.server.child.kill(signal);
    await this.server.ended;
  }

  task(id) {
    return this.api.getTask({ params: { id } });
  }

  /** The process id of each living runner, by its beat. */
  runners() {
    const all = this.records.beats().map((beat) => [beat, this.records.read(beat)?.runner]);
    return new Map(all.filter(([, one]) => isAlive(one)).map(([beat, { pid }]) => [beat, pid]));
  }

  /** Waits until nothing can move. */
  async settled(timeout = 110_000) {
    const isOver = async () => !(await this.api.status({})).moving && !this.records.beats().length;
    await until(isOver, { timeout, interval: 200 }).catch(async (cause) => {
      const records = this.records.beats().map((beat) => [beat, this.records.read(beat)]);
      const left = { status: await this.api.status({}), records, stderr: this.server.stderr };
      throw new Error(`The org did not settle: ${JSON.stringify(left)}`, { cause });
    });
  }

  /** Stops the server first, so that the ledger is read as the next process would find it. */
  async expectNothingLeft(goals) {
    await this.settled();
    await this.stop();
    const { scratch, env } = this.project;
    const isOurs = ({ pid }) => workingDirectoryOf(pid)?.startsWith(`${scratch}/`);
    expect({
      processes: listProcesses().filter(isOurs),
      records: readdirSync(join(this.home, "runners")),
      temporary: readdirSync(env.TMPDIR),
      ...this.project.inspectLedger(),
    }).toEqual({
      ...{ processes: [], records: [], temporary: [], slots: [], leases: [] },
      integrity: ["ok"],
      goals,
    });
  }
}
