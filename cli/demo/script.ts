import type { PlanResult } from "../../shared/protocol/results.ts";

// What the demo's scripted model says. The first `slug` mishandles accents, as a hidden check
// finds.

export const GOAL = "Add describe(text) to textkit: it gives a URL slug and a word count";

/** What the demo's person says, as the last engineer begins. */
export const MESSAGE = "Make describe the default export too.";

export interface Call {
  name: string;
  input: object;
}

function holds(module: string, condition: string): string {
  return `node -e 'import("./textkit/${module}.mjs").then((m) => process.exit(${condition} ? 0 : 1))'`;
}

function scenario(given: string, when: string, then: string): PlanResult["scenarios"][number] {
  return { given, when, then };
}

const PLAN: PlanResult = {
  tasks: [
    {
      label: "slug",
      intent: "Add slug(text) in textkit/slug.mjs, with tests.",
      criteria: ["It gives lower-case ASCII words joined by hyphens", "No letter is lost"],
    },
    {
      label: "words",
      intent: "Add words(text) in textkit/words.mjs, with tests.",
      criteria: ["It counts the words between white space"],
    },
    {
      label: "describe",
      intent: "Add describe(text) in textkit/describe.mjs, with tests.",
      criteria: ["It returns { slug, words }"],
      dependsOn: ["slug", "words"],
    },
  ],
  scenarios: [
    {
      ...scenario("the title Crème Brûlée", "its slug is made", "that is creme-brulee"),
      check: holds("slug", 'm.slug("Cr\\u00e8me Br\\u00fbl\\u00e9e") === "creme-brulee"'),
      task: "slug",
    },
    {
      ...scenario("a text of spaces only", "it is described", "it has no words"),
      check: holds("describe", 'm.describe("  ").words === 0'),
    },
  ],
};

function addModule(name: string, source: string, example: string, summary: string): Call[][] {
  const test = `import assert from "node:assert/strict";
import { test } from "node:test";
import { ${name} } from "./${name}.mjs";

test("${name}", () => assert.deepEqual(${example}));
`;
  return [
    [
      { name: "write_file", input: { path: `textkit/${name}.mjs`, content: source } },
      { name: "write_file", input: { path: `textkit/${name}-test.mjs`, content: test } },
    ],
    [{ name: "shell", input: { command: `node --test textkit/${name}-test.mjs` } }],
    [finish({ summary })],
  ];
}

const WORK: Record<string, Call[][]> = {
  slug: addModule(
    "slug",
    'export const slug = (text) => (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");\n',
    'slug("Hello, World!"), "hello-world"',
    "Add slug",
  ),
  words: addModule(
    "words",
    "export const words = (text) => text.match(/\\S+/g)?.length ?? 0;\n",
    'words("one two  three"), 3',
    "Add words",
  ),
  describe: addModule(
    "describe",
    `import { slug } from "./slug.mjs";
import { words } from "./words.mjs";

export const describe = (text) => ({ slug: slug(text), words: words(text) });
`,
    'describe("Hi there"), { slug: "hi-there", words: 2 }',
    "Add describe",
  ),
};

const FOLLOW_MESSAGE: Call = {
  name: "shell",
  input: { command: "echo 'export default describe;' >> textkit/describe.mjs" },
};

const REPAIR_SLUG: Call[][] = [
  [{ name: "read_file", input: { path: "textkit/slug.mjs" } }],
  [
    {
      name: "edit_file",
      input: {
        path: "textkit/slug.mjs",
        old_text: " (text.toLowerCase()",
        new_text: '\n  (text.normalize("NFD").replace(/\\p{M}/gu, "").toLowerCase()',
      },
    },
  ],
  [finish({ summary: "Add slug, keeping accented letters as plain ones" })],
];

function finish(input: object): Call {
  return { name: "finish", input };
}

function judge(prompt: string): Call {
  if (!/^### s\d+ exited with code [1-9]/m.test(prompt)) {
    return finish({ pass: true, score: 0.95, summary: "It meets its criteria.", issues: [] });
  }
  const issues = ["slug drops accented letters. Reduce each to its plain letter first."];
  return finish({ pass: false, score: 0.5, summary: "Accented letters are lost.", issues });
}

function learn(prompt: string): Call {
  const cites = /^\S+(?= work\.rejected )/m.exec(prompt)?.slice(0, 1);
  const text =
    "In textkit, reduce accented letters to plain ones before matching a-z, or they are lost.";
  return finish({ edits: [{ op: "add", domain: "text", text, cites }] });
}

/** The model's replies to a brief, in order. Each is a list of tool calls. */
export function repliesTo(prompt: string): Call[][] {
  const look = [{ name: "list_files", input: {} }];
  if (prompt.startsWith("# You are the manager, planning")) return [look, [finish(PLAN)]];
  if (prompt.startsWith("# You are the reviewer")) return [[judge(prompt)]];
  if (prompt.includes("Some of your tasks are still open")) {
    const summary = "The describe task can take that in, so the plan and its scenarios stand.";
    return [[finish({ decision: "accept", summary })]];
  }
  if (prompt.startsWith("# You are the manager, closing")) {
    const summary = "textkit now has slug, words and describe, each with a test.";
    return [look, [finish({ decision: "accept", summary })]];
  }
  if (prompt.startsWith("# You are the librarian")) return [[learn(prompt)]];
  const label = labelIn(prompt);
  if (label === "slug" && prompt.includes("slug drops accented letters")) return REPAIR_SLUG;
  const replies = WORK[label] ?? [];
  return isSteered(prompt) ? replies.toSpliced(1, 0, [FOLLOW_MESSAGE]) : replies;
}

/** Whether this is the brief of the engineer who gets the message. */
export function isSteered(prompt: string): boolean {
  return prompt.startsWith("# You are an engineer") && labelIn(prompt) === "describe";
}

function labelIn(prompt: string): string {
  return /^Label: (.*)$/m.exec(prompt)?.[1] ?? "";
}
