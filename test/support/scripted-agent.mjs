// A command engine that follows script.json in the folder that it is given:
//   plan:  the result of `plan`
//   replan: that of `plan` once it has a note
//   plans: by label, that of a manager below the goal's
//   integrate: by label, a manager's answer when the last of its tasks has failed
//   review: a manager's answer when it has new messages to weigh
//   asks:  by label, the question that `work` asks until it has a message
//   documents: by label, the `document` in the result of `work`
//   noChange: by label, that field of the result of `work`
//   work:  by label, a shell command, or one for each attempt; it can use $SCRATCH
//   summary: by label, that field of the result of `work` for each attempt
//   judge: a shell command to run before judging
//   issues: what the judge remarks, where $KEY is that variable
//   gradingEdits: by label, that field of the result of `work` for each attempt
//   oracle: by label, the result of `oracle`, with in `shell` a command to run before it
//   verdicts: by label, what differs from an approval, or one such for each attempt
// Without `verdicts` the judge approves everything, so whatever is stopped was stopped by code.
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

function forAttempt(byLabel) {
  const all = [byLabel?.[brief.task.label]].flat();
  return all[Math.min(brief.task.attempt, all.length) - 1];
}

const answers = {
  plan() {
    const again = brief.notes.length > 0 ? script.replan : undefined;
    return { scenarios: [], ...(again ?? script.plans?.[brief.task.label] ?? script.plan) };
  },
  work() {
    shell(forAttempt(script.work));
    const document = script.documents?.[brief.task.label];
    const gradingEdits = forAttempt(script.gradingEdits);
    const summary = forAttempt(script.summary) ?? `Do ${brief.task.label}`;
    const needsHuman = brief.messages ? null : (script.asks?.[brief.task.label] ?? null);
    const noChange = script.noChange?.[brief.task.label];
    return { summary, needsHuman, document, gradingEdits, noChange };
  },
  oracle() {
    const { shell: command = "true", ...result } = script.oracle?.[brief.task.label] ?? {};
    shell(command);
    return { tests: [], ...result };
  },
  judge() {
    shell(script.judge ?? "true");
    return {
      pass: true,
      score: 1,
      summary: "Approved.",
      issues: (script.issues ?? []).map((text) => text.replace("$KEY", process.env.KEY)),
      edits: brief.edits?.map(({ path }) => ({ path, accepted: true })),
      ...forAttempt(script.verdicts),
    };
  },
  learn: () => ({ edits: [] }),
  integrate() {
    if (brief.delegation.review && script.review) return script.review;
    const hasFailure = brief.children.at(-1).status === "failed";
    const answer = hasFailure ? script.integrate?.[brief.task.label] : undefined;
    return answer ?? { decision: "accept", summary: "Accepted." };
  },
};
writeFileSync(process.env.DOWNBEAT_RESULT, JSON.stringify(answers[brief.kind]()));
