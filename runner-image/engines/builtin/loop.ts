import type { ToolResultPart } from "ai";
import type { z } from "zod";
import { resultInText } from "../result.ts";
import { showCall, showOutput } from "../shown.ts";
import { Conversation } from "./conversation.ts";
import type { Model, Reply, ToolCall } from "./model.ts";
import cutShort from "./prompts/cut-short.md";
import lastTurns from "./prompts/last-turns.md";
import nudge from "./prompts/nudge.md";
import system from "./prompts/system.md";
import { defineTool, type Tool, type ToolReply } from "./tool.ts";

const MAX_IDLE_REPLIES = 3;
const WARN_AT_TURNS_LEFT = 5;

export interface AgentSetup {
  prompt: string;
  resultSchema: z.ZodType;
  limits: { steps: number; contextTokens: number };
  model: Model;
  tools: Record<string, Tool>;
  print(text: string): void;
}

/** Calls the model and its tools in turn, until the model hands in a valid result. */
export async function runLoop(setup: AgentSetup): Promise<unknown> {
  const { model, limits, print } = setup;
  let result: unknown;
  const description = "Hand in your result, and end your work.";
  const finish = defineTool(description, setup.resultSchema, async (value) => {
    result = value;
    return "Received.";
  });
  const tools = { ...setup.tools, finish };
  const conversation = new Conversation(setup.prompt, limits.contextTokens);
  const startAfresh = (): Promise<void> => {
    print("[The context is full. Going on from notes.]");
    return conversation.compact(model);
  };

  for (let left = limits.steps, idle = 0; left > 0; left--) {
    if (conversation.isFull) await startAfresh();
    if (left === WARN_AT_TURNS_LEFT) conversation.add({ role: "user", content: lastTurns });
    const answer = await model({ system, messages: conversation.messages, tools });
    if (answer.kind === "overflow") {
      conversation.noteOverflow();
      await startAfresh();
      continue;
    }
    await actOn(answer, conversation, tools, print);
    if (result !== undefined) return result;
    idle = answer.calls.length === 0 ? idle + 1 : 0;
    if (idle === MAX_IDLE_REPLIES) {
      throw new Error("The model stopped using its tools, and gave no result.");
    }
  }
  throw new Error(`The model gave no result in ${limits.steps} steps (\`limits.agentSteps\`).`);
}

async function actOn(
  reply: Reply,
  conversation: Conversation,
  tools: Record<string, Tool> & { finish: Tool },
  print: AgentSetup["print"],
): Promise<void> {
  conversation.addReply(reply.messages, reply.tokens);
  if (reply.text.trim() !== "") print(reply.text.trim());
  if (reply.calls.length > 0) {
    conversation.add({ role: "tool", content: await runCalls(reply.calls, tools, print) });
  } else {
    await tools.finish.call(resultInText(reply.text));
  }
  if (reply.cutShort) conversation.add({ role: "user", content: cutShort });
  else if (reply.calls.length === 0) conversation.add({ role: "user", content: nudge });
}

/** Runs the calls in order, since a later call may rely on an earlier one. */
async function runCalls(
  calls: ToolCall[],
  tools: Record<string, Tool>,
  print: AgentSetup["print"],
): Promise<ToolResultPart[]> {
  const results: ToolResultPart[] = [];
  for (const call of calls) {
    print(showCall(`${call.name} ${JSON.stringify(call.input) ?? ""}`));
    const afterError = results.some(({ output }) => output.type === "error-text");
    const { text, isError } = await runCall(call, tools, afterError);
    print(showOutput(text));
    const output = { type: isError ? "error-text" : "text", value: text } as const;
    results.push({ type: "tool-result", toolCallId: call.id, toolName: call.name, output });
  }
  return results;
}

async function runCall(
  { name, input }: ToolCall,
  tools: Record<string, Tool>,
  afterError: boolean,
): Promise<ToolReply> {
  const refuse = (text: string): ToolReply => ({ text, isError: true });
  const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
  if (tool === undefined)
    return refuse(`There is no such tool. Use: ${Object.keys(tools).join(", ")}.`);
  if (typeof input === "string") return refuse("The input was not a whole JSON object.");
  if (name === "finish" && afterError)
    return refuse("An earlier call failed. Deal with that first.");
  return await tool.call(input);
}
