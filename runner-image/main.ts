import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import { describeError } from "../shared/protocol/text.ts";
import { traceIdOf } from "../shared/protocol/trace.ts";
import { explainInvalid, parseJson } from "../shared/protocol/validation.ts";
import { DIRECT, type Network } from "./egress/network.ts";
import { supervisorEnvironment } from "./process/environment.ts";
import { SandboxChoice } from "./sandbox/choice.ts";
import { spareWebAssembly } from "./short-lived.ts";
import { supervise } from "./supervisor.ts";

const Variables = z.object({
  DOWNBEAT_API_URL: z.url(),
  DOWNBEAT_CLAIM_TOKEN: z.string().min(1),
  DOWNBEAT_WORK_DIR: z.string().min(1),
  DOWNBEAT_AGENT_UID: z.coerce.number().int().positive().optional(),
  DOWNBEAT_SANDBOX: z.string().default("{}").transform(parseJson).pipe(SandboxChoice),
  DOWNBEAT_ASK_CALLER: z.stringbool().default(false),
  DOWNBEAT_UNSAVED: z.string().default("[]").transform(parseJson).pipe(z.array(z.string())),
  DOWNBEAT_PROXY: z.string().optional(),
  DOWNBEAT_PROXY_PASS: z.string().default(""),
});

async function chooseNetwork(variables: z.infer<typeof Variables>): Promise<Network> {
  const { DOWNBEAT_PROXY: proxy, DOWNBEAT_PROXY_PASS: pass, DOWNBEAT_SANDBOX: choice } = variables;
  if (proxy !== undefined) return (await import("./egress/sealed.ts")).sealedNetwork(proxy, pass);
  if (choice.backend === "none" || choice.backend === "user") return DIRECT;
  return (await import("./egress/local.ts")).localNetwork(process.env);
}

function logBeat(id: string): void {
  const line = { message: "The runner has claimed its beat.", traceId: traceIdOf(id), id };
  process.stdout.write(`${JSON.stringify(line)}\n`);
}

async function main(): Promise<number> {
  const variables = Variables.safeParse(process.env);
  if (!variables.success) throw new Error(`Bad environment: ${explainInvalid(variables.error)}`);

  const stop = new AbortController();
  for (const signal of ["SIGTERM", "SIGINT"]) {
    process.on(signal, () => stop.abort(new Error(`The runner got ${signal}.`)));
  }
  // A local launcher holds a channel open, which closes even if that process is killed.
  const orphaned = (): void =>
    stop.abort(new Error("The process that started this runner is gone."));
  if (process.send !== undefined && !process.connected) orphaned();
  process.on("disconnect", orphaned);

  const network = await chooseNetwork(variables.data);
  await spareWebAssembly();
  return await supervise({
    network,
    apiUrl: variables.data.DOWNBEAT_API_URL,
    claimToken: variables.data.DOWNBEAT_CLAIM_TOKEN,
    host: {
      choice: variables.data.DOWNBEAT_SANDBOX,
      directory: realpathSync(variables.data.DOWNBEAT_WORK_DIR),
      programs: dirname(fileURLToPath(import.meta.url)),
      env: supervisorEnvironment(process.env),
      uid: variables.data.DOWNBEAT_AGENT_UID,
      asksCaller: variables.data.DOWNBEAT_ASK_CALLER,
      unsaved: variables.data.DOWNBEAT_UNSAVED,
    },
    stopping: stop.signal,
    // A container's output goes to its log group. A local launcher reads it only for a crash.
    onBeat: process.send === undefined ? logBeat : undefined,
  });
}

main().then(process.exit, (error: unknown) => {
  process.stderr.write(`${describeError(error)}\n`);
  process.exit(1);
});
