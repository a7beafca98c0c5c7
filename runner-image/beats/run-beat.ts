import type { Report } from "../../shared/protocol/runner.ts";
import { baseline } from "./baseline.ts";
import type { BeatContext } from "./context.ts";
import { land } from "./land.ts";
import { integrate, plan } from "./manage.ts";
import { oracle } from "./oracle.ts";
import { reflect } from "./reflect.ts";
import { score } from "./score.ts";
import { trial } from "./trial.ts";
import { verify } from "./verify.ts";
import { work } from "./work.ts";

export async function runBeat(context: BeatContext): Promise<Report> {
  return { ...(await runJob(context)), heard: context.heard };
}

async function runJob(context: BeatContext): Promise<Report> {
  const { job } = context.assignment;
  switch (job.kind) {
    case "baseline":
      return await baseline(context, job);
    case "trial":
      return await trial(context, job);
    case "plan":
      return await plan(context, job);
    case "integrate":
      return await integrate(context, job);
    case "work":
      return await work(context, job);
    case "oracle":
      return await oracle(context, job);
    case "verify":
      return await verify(context, job);
    case "land":
      return await land(context, job);
    case "learn":
    case "evolve":
      return await reflect(context, job);
    case "score":
      return await score(context, job);
  }
}
