// One reply in each protocol's stream. A reply has `calls`, and may have a `signature` on its
// reasoning and a `stop`. Each is 1,000 tokens in and 100 out, of which 60 are reasoning.

const THOUGHT = "Let me think.";

export function messages({ calls = [], signature, stop = "tool_use" }) {
  const thinking = [
    { type: "thinking", thinking: "" },
    { type: "thinking_delta", thinking: THOUGHT },
    { type: "signature_delta", signature },
  ];
  const uses = calls.map(({ id, name, input }) => [
    { type: "tool_use", id, name, input: {} },
    { type: "input_json_delta", partial_json: JSON.stringify(input) },
  ]);
  return [
    {
      type: "message_start",
      message: { id: "m", usage: { input_tokens: 1000, output_tokens: 1 } },
    },
    ...[thinking, ...uses].flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: stop }, usage: { output_tokens: 100 } },
    { type: "message_stop" },
  ];
}

export function responses({ calls, signature }, { include }) {
  const isEncrypted = include?.includes("reasoning.encrypted_content");
  const encrypted_content = isEncrypted ? signature : null;
  const items = [
    { type: "reasoning", id: `rs_${calls[0].id}`, summary: [], encrypted_content },
    ...calls.map(({ id, name, input }) => ({
      ...{ type: "function_call", id: `fc_${id}`, call_id: id, status: "completed" },
      ...{ name, arguments: JSON.stringify(input) },
    })),
  ];
  const usage = {
    ...{ input_tokens: 1000, output_tokens: 100 },
    output_tokens_details: { reasoning_tokens: 60 },
  };
  return [
    { type: "response.created", response: { id: "r", created_at: 1, model: "m" } },
    ...items.flatMap((item, output_index) => [
      { type: "response.output_item.added", output_index, item },
      { type: "response.output_item.done", output_index, item },
    ]),
    { type: "response.completed", response: { status: "completed", usage } },
  ];
}

export function generateContent({ calls, signature }) {
  const parts = calls.map(({ name, input: args }, at) => ({
    functionCall: { name, args },
    ...(at === 0 && { thoughtSignature: signature }),
  }));
  const counts = (candidatesTokenCount) => ({
    ...{ promptTokenCount: 1000, thoughtsTokenCount: 60, candidatesTokenCount },
    totalTokenCount: 1060 + candidatesTokenCount,
  });
  return [
    { candidates: [{ content: { role: "model", parts } }], usageMetadata: counts(5) },
    {
      candidates: [{ content: { role: "model", parts: [{ text: "" }] }, finishReason: "STOP" }],
      usageMetadata: counts(40),
    },
  ];
}

const USAGE = { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1100 };

/** Servers differ in the field that has the reasoning, and in where they put the usage. */
export const chat =
  (thought = () => ({ reasoning_content: THOUGHT }), end = (usage) => ({ usage })) =>
  ({ calls, signature, stop = "tool_calls" }) => {
    const tool_calls = calls.map(({ id, name, input }, index) => ({
      ...{ index, id, type: "function" },
      function: { name, arguments: JSON.stringify(input) },
    }));
    const chunk = (choice) => ({ id: "c", model: "m", choices: [{ index: 0, ...choice }] });
    return [
      chunk({
        delta: { role: "assistant", ...thought(signature, `${THOUGHT} ${calls[0].id} is next.`) },
      }),
      chunk({ delta: { tool_calls } }),
      { ...chunk({ delta: {}, finish_reason: stop }), ...end(USAGE) },
      "[DONE]",
    ];
  };
