import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { node24 } from "../tools.ts";
import { REGION } from "./template.ts";

const RUNTIME = fileURLToPath(new URL("./lambda-runtime.mjs", import.meta.url));
const MAX_PAYLOAD_BYTES = 6 * 1024 * 1024;

/**
 * A function of the template, on Node 24: one invocation at a time in each process, frozen in
 * between.
 */
export class FakeLambda {
  logs = [];
  all = [];
  idle = [];

  constructor(resource, { code, endpoint }) {
    this.resource = resource;
    this.env = {
      ...resource.Environment.Variables,
      _HANDLER: resource.Handler,
      LAMBDA_TASK_ROOT: code,
      AWS_REGION: REGION,
      AWS_ENDPOINT_URL: endpoint,
      AWS_ENDPOINT_URL_BEDROCK_RUNTIME: endpoint,
      // The endpoint knows the caller by this.
      AWS_ACCESS_KEY_ID: resource.id,
      AWS_SECRET_ACCESS_KEY: "dummy",
      AWS_SESSION_TOKEN: "dummy-session",
      AWS_EC2_METADATA_DISABLED: "true",
    };
  }

  /**
   * Resolves to `{ result }` or `{ error }`. `onPart` gets the head and the chunks of a streamed
   * reply.
   */
  async invoke(event, onPart) {
    if (JSON.stringify(event).length > MAX_PAYLOAD_BYTES)
      return { error: "The payload is over 6 MB" };
    // One that died while it was frozen would never answer, nor exit again.
    this.idle = this.idle.filter(({ connected }) => connected);
    const child = this.idle.pop() ?? this.coldStart();
    child.kill("SIGCONT");
    const timer = setTimeout(() => child.kill("SIGKILL"), this.resource.Timeout * 1000);
    const outcome = await new Promise((resolve) => {
      child.on("message", (message) => (message.done ? resolve(message.done) : onPart(message)));
      child.on("exit", () => resolve({ error: "The function timed out or crashed", dead: true }));
      child.send({
        event,
        context: { awsRequestId: randomUUID(), functionName: this.resource.id },
      });
    });
    clearTimeout(timer);
    child.removeAllListeners("message").removeAllListeners("exit");
    if (!outcome.dead) {
      child.kill("SIGSTOP");
      this.idle.push(child);
    }
    return outcome;
  }

  /** The next invocation starts cold. */
  recycle() {
    for (const child of this.idle.splice(0)) child.kill("SIGKILL");
  }

  close() {
    for (const child of this.all) child.kill("SIGKILL");
  }

  coldStart() {
    const child = fork(RUNTIME, { execPath: node24(), execArgv: [], env: this.env, silent: true });
    for (const input of [child.stdout, child.stderr])
      createInterface({ input }).on("line", (line) => this.logs.push(line));
    this.all.push(child);
    return child;
  }
}
