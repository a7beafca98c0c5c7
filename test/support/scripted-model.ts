import { LLMock } from "@copilotkit/aimock";
import { APPROVAL, planned } from "./test-org.ts";

/** The project that the script works on. */
export const MATH_FILES = {
  "package.json": JSON.stringify({ scripts: { test: "node test.js" } }),
  ".npmrc": "update-notifier=false\n",
  "math.js": "exports.add = (a, b) => a + b;\n// more\n",
  "test.js": 'require("assert").equal(require("./math").add(1, 2), 3);\n',
  "CLAUDE.md": "Prefer arrow functions.",
};

const use = (name, input) => ({ name, arguments: JSON.stringify(input) });

const SCRIPT = [
  [
    /manager, planning/,
    [use("search", { pattern: "add" }), use("finish", { tasks: [planned("sum")], scenarios: [] })],
  ],
  [
    /an engineer/,
    [
      use("edit_file", {
        path: "math.js",
        old_text: "// more",
        new_text: "exports.double = (a) => 2 * a;",
      }),
      use("shell", { command: "npm test" }),
      use("finish", { summary: "Add double\n\nCallers need it." }),
    ],
  ],
  [/the reviewer/, [use("finish", APPROVAL)]],
  [/manager, closing/, [use("finish", { decision: "accept", summary: "Done." })]],
];

/** Each of its replies is 1,000 tokens in and 100 out. */
export async function startScriptedModel() {
  const model = new LLMock({ host: "127.0.0.1", port: 0, logLevel: "silent" });
  model.on({ predicate: () => true }, ({ messages }) => {
    const title = messages.find(({ role }) => role === "user").content.split("\n")[0];
    const turn = messages.filter(({ role }) => role === "assistant").length;
    if (title.includes("`ping`"))
      return turn === 0 ? { toolCalls: [use("ping", { word: "hello" })] } : { content: "OK" };
    const toolCalls = [SCRIPT.find(([pattern]) => pattern.test(title))[1][turn]];
    return { toolCalls, usage: { prompt_tokens: 1000, completion_tokens: 100 } };
  });
  await model.start();
  return model;
}
