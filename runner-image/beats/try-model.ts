import type { ModelMessage } from "ai";
import * as z from "zod";
import { ROLE_HEADER } from "../../shared/protocol/provider.ts";
import { RESULTS } from "../../shared/protocol/results.ts";
import type { TrialCall } from "../../shared/protocol/runner.ts";
import { clip } from "../../shared/protocol/text.ts";
import { connectModel, type Reply } from "../engines/builtin/model.ts";
import trialPrompt from "../engines/builtin/prompts/trial.md";
import { defineTool } from "../engines/builtin/tool.ts";
import type { BeatContext } from "./context.ts";

const SHOWN_CHARACTERS = 200;

/** A server can refuse a tool's schema, and the planner's result has the most intricate. */
const TOOLS = {
  ping: defineTool("Answers a ping.", z.object({ word: z.string() }), async () => "pong"),
  finish: defineTool("Not for this test.", RESULTS.plan, async () => "Received."),
};

/**
 * Calls a model as the built-in agent does: a plainer request could pass and prove less, and many
 * faults show only in the second call, which sends the first reply back.
 */
export async function tryModel({ model, log }: BeatContext, call: TrialCall): Promise<string> {
  const gateway = { ...model, headers: { [ROLE_HEADER]: call.role } };
  const connection = connectModel(call, gateway, {
    print: (text) => log.note(text),
    isHasty: true,
  });
  const ask = async (messages: ModelMessage[]): Promise<Reply> => {
    const answer = await connection({ system: "This is a test.", messages, tools: TOOLS });
    if (answer.kind === "overflow") throw new Error(answer.detail);
    return answer;
  };
  const failed = (which: string) => (cause: unknown) => {
    throw new Error(`Check \`provider\` and \`models\`. The ${which} call failed`, { cause });
  };

  const question: ModelMessage = { role: "user", content: trialPrompt };
  const reply = await ask([question]).catch(failed("first"));
  await expectPing(reply);
  const content = reply.calls.map(({ id: toolCallId, name: toolName }) => {
    const output = { type: "text", value: "pong" } as const;
    return { type: "tool-result", toolCallId, toolName, output } as const;
  });
  await ask([question, ...reply.messages, { role: "tool", content }]).catch(failed("second"));
  return "it called a tool and took its answer, through the gateway";
}

/** A server that misreads its model's calls gives ones with a wrong name, or with no input. */
async function expectPing({ calls, cutShort }: Reply): Promise<void> {
  for (const { name, input } of calls)
    if (name === "ping" && !(await TOOLS.ping.call(input)).isError) return;
  if (cutShort) {
    throw new Error(
      "It reached the output limit before it called a tool. Raise `limits.outputTokens`.",
    );
  }
  const [first] = calls;
  if (first === undefined) {
    throw new Error(
      "It answered, but did not call the tool that it was asked to. Choose a model with tools.",
    );
  }
  const made = clip(`${first.name} ${JSON.stringify(first.input)}`, SHOWN_CHARACTERS);
  throw new Error(
    `It was asked to call \`ping\` with a word, and called: ${made}. ` +
      "Check how its server parses tool calls, or choose another model.",
  );
}
