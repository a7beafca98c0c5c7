import { LLMock } from "@copilotkit/aimock";
import { describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { runLoop } from "../../runner-image/engines/builtin/loop.ts";
import { connectModel } from "../../runner-image/engines/builtin/model.ts";
import { defineTool } from "../../runner-image/engines/builtin/tool.ts";
import { WorkResult } from "../../shared/protocol/results.ts";
import { httpServer } from "../support/http.ts";

const call = (name, input) => ({
  name,
  arguments: typeof input === "string" ? input : JSON.stringify(input),
});
const calls = (...toolCalls) => ({ toolCalls });
const FINISH = calls(call("finish", { summary: "Done" }));
const ECHO = calls(call("echo", { text: "hello" }));
const TOO_LONG = {
  status: 400,
  error: { message: "prompt is too long: 9000 tokens > 8000 maximum" },
};

describe.each(["anthropic", "openai"])("the built-in agent, on %s", (api) => {
  /**
   * Runs the loop against a model that gives these replies in order. `sent` has the raw requests.
   */
  async function converse(replies, { steps = 20, breakFirst = false } = {}) {
    const model = new LLMock({ host: "127.0.0.1", port: 0, logLevel: "silent" });
    const queue = [...replies];
    model.on({ predicate: () => true }, () => queue.shift());
    await model.start();
    onTestFinished(() => model.stop());
    const tap = await httpServer(async ({ url, body }, response) => {
      const reply = await fetch(model.url + url, { method: "POST", body: JSON.stringify(body) });
      const text = await reply.text();
      const broken = breakFirst && tap.requests.length === 1;
      response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") });
      response.end(
        broken
          ? text.slice(0, text.search(/tool_use"[,}]"?stop|"finish_reason":"|event: message_delta/))
          : text,
      );
    });

    const limits = { steps, contextTokens: 10_000, outputTokens: 1000 };
    const echoed = [];
    const echo = defineTool("Echo", z.object({ text: z.string() }), async ({ text }) =>
      text === "quietly" ? "echo" : `echo ${echoed.push(text)}`,
    );
    const result = await runLoop({
      prompt: "THE BRIEF",
      resultSchema: WorkResult,
      limits,
      model: connectModel(
        { api, model: "m", limits },
        { url: tap.url, token: "dummy" },
        { print: () => undefined, wait: async () => undefined },
      ),
      tools: { echo },
      print: () => undefined,
    });
    return { result, echoed, sent: tap.requests.map(({ body }) => JSON.stringify(body.messages)) };
  }

  it("hears of each mistake as data, and ends with a valid result", async () => {
    const { result, sent } = await converse([
      calls(
        call("missing", {}),
        call("echo", { text: 5 }),
        call("finish", { summary: "Too soon" }),
      ),
      calls(call("finish", { summary: 5 })),
      calls(call("finish", { summary: "Done", needsHuman: null })),
    ]);
    expect(result).toEqual({ summary: "Done" });
    expect(sent[1]).toMatch(/no such tool.*Invalid input: text.*An earlier call failed/);
    expect(sent[2]).toContain("Invalid input: summary");
  });

  it("sends no blank text back", async () => {
    const { sent } = await converse([{ ...ECHO, content: "\n\n" }, FINISH]);
    expect(sent[1]).not.toContain(JSON.stringify("\n\n"));
  });

  it.each([
    'Here:\n```json\n{"summary":"In text"}\n```',
    'I am done. Here is my final response:\n{\n  "summary": "In text"\n}\n',
  ])("takes a result that is written as text: %j", async (content) => {
    expect((await converse([{ content }])).result).toEqual({ summary: "In text" });
  });

  it("is nudged when it only talks, and fails if it goes on", async () => {
    const talk = { content: "I would do this." };
    expect((await converse([talk, talk, FINISH])).sent[1]).toContain("Nobody reads your replies");
    await expect(converse([talk, talk, talk])).rejects.toThrow("gave no result");
  });

  it("is told what is wrong with a result that it wrote as text", async () => {
    const { sent } = await converse([{ content: '{ "summary": [] }' }, FINISH]);
    expect(sent[1]).toContain("no valid result. Invalid input: summary");
  });

  it("is given an answer once, if the calls of one reply all get it", async () => {
    const wrong = call("echo", { text: 5 });
    const { sent } = await converse([calls(wrong, wrong, wrong), FINISH]);
    expect(sent[1].match(/Invalid input: text|The same answer/g)).toEqual([
      "Invalid input: text",
      "The same answer",
      "The same answer",
    ]);
  });

  it("is told that a call which it wrote as text was not run", async () => {
    const content = '```\n{ "name": "echo", "arguments": { "text": "a" } }\n```\nThat is done.';
    const { sent, echoed } = await converse([{ content }, FINISH]);
    expect([sent[1].includes("It was not run"), echoed]).toEqual([true, []]);
  });

  it("is stopped once it has had the same answer to the same call 30 times", async () => {
    const replies = Array(30).fill(calls(call("echo", { text: "quietly" })));
    await expect(converse(replies, { steps: 200 })).rejects.toThrow("the same call 30 times");
  });

  it("is warned before its steps run out, and then stopped", async () => {
    expect((await converse([ECHO, FINISH], { steps: 6 })).sent[1]).toContain(
      "only a few steps left",
    );
    await expect(converse([ECHO, ECHO], { steps: 2 })).rejects.toThrow("in 2 steps");
  });

  it.each([
    ["fills", [ECHO, { ...ECHO, usage: { input_tokens: 9000, prompt_tokens: 9000 } }]],
    ["overflows", [ECHO, ECHO, TOO_LONG]],
  ])("goes on from its own notes when the context %s", async (_, filling) => {
    const { result, sent } = await converse([...filling, { content: "MY NOTES" }, FINISH]);
    expect(result).toEqual({ summary: "Done" });
    expect(sent.at(-2)).toContain("result: echo 2");
    expect(sent.at(-1)).toMatch(/THE BRIEF.*MY NOTES/);
    expect(sent.at(-1)).not.toContain("echo 2");
  });

  it("says so when the brief alone is too long", async () => {
    await expect(converse([TOO_LONG])).rejects.toThrow("The brief alone");
  });

  it("runs no tool from a reply that broke off, and asks again", async () => {
    const { echoed, sent } = await converse([ECHO, FINISH], { breakFirst: true });
    expect([echoed, sent[1]]).toEqual([[], sent[0]]);
  });

  it("stops at once when it is refused money", async () => {
    const refusal = { status: 402, error: { message: "cap is reached" } };
    await expect(converse([refusal, FINISH])).rejects.toThrow("cap is reached");
  });

  it("only ever adds to its history, and marks it for Anthropic's cache", async () => {
    const { sent } = await converse([ECHO, ECHO, ECHO, FINISH]);
    const marks = /,"cache_control":\{"type":"ephemeral"\}/g;
    expect(sent.map((text) => text.match(marks)?.length ?? 0)).toEqual(
      api === "anthropic" ? [1, 2, 3, 3] : [0, 0, 0, 0],
    );
    const [third, fourth] = sent.slice(2).map((text) => text.replace(marks, ""));
    expect(fourth.startsWith(third.slice(0, -1))).toBe(true);
  });
});
