// A command engine that follows script.json in the folder that it is given:
//   plan:  the result of `plan`
//   work:  by label, a shell command, or one for each attempt; it can use $SCRATCH
//   judge: a shell command to run before judging
//   issues: what the judge remarks, where $KEY is that variable
// The judge approves everything, so whatever is stopped was stopped by code.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

const scratch = process.argv[2];
const script = JSON.parse(readFileSync(`${scratch}/script.json`, "utf8"));
const brief = JSON.parse(readFileSync(process.env.DOWNBEAT_BRIEF, "utf8"));
try {
  mkdirSync(`${scratch}/briefs`, { recursive: true });
  writeFileSync(`${scratch}/briefs/${Date.now()}-${process.pid}.json`, JSON.stringify(brief));
} catch {
  // A sandbox keeps it out of the test's folder.
}

function shell(command) {
  const env = { ...process.env, SCRATCH: scratch };
  execFileSync("sh", ["-c", command], { env, stdio: "inherit" });
}

const answers = {
  plan: () => ({ scenarios: [], ...script.plan }),
  work() {
    const commands = [script.work[brief.task.label]].flat();
    shell(commands[brief.task.attempt - 1] ?? commands.at(-1));
    return { summary: `Do ${brief.task.label}`, needsHuman: null };
  },
  judge() {
    shell(script.judge ?? "true");
    return {
      pass: true,
      score: 1,
      summary: "Approved.",
      issues: (script.issues ?? []).map((text) => text.replace("$KEY", process.env.KEY)),
    };
  },
  integrate: () => ({ decision: "accept", summary: "Accepted." }),
};
writeFileSync(process.env.DOWNBEAT_RESULT, JSON.stringify(answers[brief.kind]()));
