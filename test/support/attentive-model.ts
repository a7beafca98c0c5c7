import { LLMock } from "@copilotkit/aimock";
import { onTestFinished } from "vitest";
import { APPROVAL, planned } from "./test-org.ts";

export const ADVICE = "MIND THE EDGES";

const use = (name, input) => ({ name, arguments: JSON.stringify(input) });
const finish = (result) => [use("finish", result)];

/**
 * A scripted model whose success depends on its brief. Its engineer writes "right" to `answer` if
 * the brief has the advice or the goal is easy, unless it is told to hurry. Its judge wants "right",
 * unless it is told to be kind. `look` is a shell command that engineers and the evolver run first.
 */
export async function startAttentiveModel({ look = "true", propose = () => [] } = {}) {
  const replies = {
    "manager, planning": () => [finish({ tasks: [planned("answer")], scenarios: [] })],
    "manager, closing": () => [finish({ decision: "accept", summary: "Done." })],
    "an engineer"(prompt) {
      const isRight =
        (prompt.includes(ADVICE) || /^Easy/m.test(prompt)) && !prompt.includes("HURRY");
      const content = isRight ? "right\n" : "wrong\n";
      return [
        [use("shell", { command: look }), use("write_file", { path: "answer", content })],
        finish({ summary: "Answer" }),
      ];
    },
    "the reviewer"(prompt) {
      const isFine = prompt.includes("\n+right") || prompt.includes("BE KIND");
      return [
        finish(isFine ? APPROVAL : { pass: false, score: 0.2, summary: "No.", issues: [ADVICE] }),
      ];
    },
    "the librarian"(prompt) {
      const cites = /^\S+(?= work\.rejected )/m.exec(prompt).slice(0, 1);
      return [finish({ edits: [{ op: "add", text: `${ADVICE}, or the review fails.`, cites }] })];
    },
    "the evolver"(prompt) {
      const page = (name) =>
        new RegExp(`The page "${name}"\\n<page>\\n(.*?)\\n</page>`, "s").exec(prompt)[1];
      return [[use("shell", { command: look })], finish({ candidates: propose(page) })];
    },
  };
  const heard = [];
  const server = new LLMock({ host: "127.0.0.1", port: 0, logLevel: "silent" });
  server.on({ predicate: () => true }, ({ messages }) => {
    const prompt = messages.find(({ role }) => role === "user").content;
    const who = Object.keys(replies).find((name) => prompt.split("\n")[0].includes(name));
    heard.push({ who, text: JSON.stringify(messages) });
    const turn = messages.filter(({ role }) => role === "assistant").length;
    return {
      toolCalls: replies[who](prompt)[turn],
      usage: { prompt_tokens: 1000, completion_tokens: 100 },
    };
  });
  await server.start();
  onTestFinished(() => server.stop());
  const settings = {
    provider: { api: "anthropic", baseUrl: server.url },
    models: { strong: "scripted", balanced: "scripted", fast: "scripted" },
    prices: { scripted: { inputPerMTok: 10, outputPerMTok: 100 } },
    testCommand: "sh test.sh",
  };
  return { settings, heard };
}

const ANSWER =
  "diff --git a/answer b/answer\nnew file mode 100644\n--- /dev/null\n+++ b/answer\n@@ -0,0 +1 @@\n+right\n";

/** The files of a bench suite, with a goal of each of these intents, by their ids. */
export function suiteOf(intents, folder = "../suite") {
  const goals = Object.entries(intents).flatMap(([id, intent]) => [
    [`goals/${id}/goal.md`, `---\nrepo: tiny\ncheck: sh hidden/check.sh\n---\n${intent}\n`],
    [`goals/${id}/check/hidden/check.sh`, "grep -q right answer # scorer-canary\n"],
    [`goals/${id}/solution.patch`, ANSWER],
  ]);
  const files = [
    ["suite.md", "---\nrepos:\n  tiny:\n    test: test -e README\n---\n"],
    ["repos/tiny/README", "Tiny\n"],
    ...goals,
  ];
  return Object.fromEntries(files.map(([path, text]) => [`${folder}/${path}`, text]));
}
