import { chat, generateContent, messages, responses } from "./wires.ts";

// What each provider serves, and refuses. `refuses` maps an error's message to whether a request
// earns it. `lacksSignature` says whether one that was handed out earlier has not come back.

const count = (text, word) => text.split(word).length - 1;
const bearer = { authorization: "Bearer provider-key" };
const assistants = (body) => body.messages.filter(({ role }) => role === "assistant");

const claudeRefuses = ({ text, lacksSignature }) => ({
  "A maximum of 4 blocks with cache_control may be provided": count(text, '"cache_control"') > 4,
  "Invalid `signature` in `thinking` block": lacksSignature,
});

const responsesRefuses = ({ body, lacksSignature }) => ({
  "Unsupported parameter: 'max_tokens'": "max_tokens" in body,
  "Item not found. Items are not persisted when `store` is set to false": body.input.some(
    ({ type, encrypted_content }) =>
      type === "item_reference" || (type === "reasoning" && !encrypted_content),
  ),
  "Item of type 'function_call' was provided without its required 'reasoning' item": lacksSignature,
  "Missing required parameter: 'detail'": /"input_image"(?![^}]*"detail")/.test(
    JSON.stringify(body),
  ),
  "'required' must include every key in properties": body.tools.some(
    ({ strict }) => strict ?? true,
  ),
});

const textOnly = (body) => ({
  "messages[3].content must be a string": body.messages.some(
    ({ content }) => content !== null && typeof content !== "string",
  ),
  "property 'reasoning_content' is unsupported": assistants(body).some(
    (message) => "reasoning_content" in message,
  ),
});

const grammarRefuses = ({ body }) => ({
  "Failed to initialize samplers: failed to parse grammar": /"maxLength":\d{4}/.test(
    JSON.stringify(body.tools),
  ),
});

const reasoning = (_, thought) => ({ reasoning: thought });

export const STAND_INS = {
  anthropic: {
    path: "/v1/messages",
    key: { "x-api-key": "provider-key" },
    wire: messages,
    refuses: claudeRefuses,
  },
  bedrock: {
    path: "/anthropic/v1/messages",
    key: { "x-api-key": "provider-key" },
    wire: messages,
    refuses: (request) => ({
      ...claudeRefuses(request),
      "tools.0.custom.eager_input_streaming: Extra inputs are not permitted":
        request.text.includes("eager_input_streaming"),
      "invalid beta flag": /structured-outputs/.test(request.headers["anthropic-beta"]),
    }),
  },
  openai: {
    base: "/v1",
    settings: { protocol: "responses" },
    model: "gpt-6.1-sol",
    path: "/v1/responses",
    key: bearer,
    wire: responses,
    refuses: responsesRefuses,
  },
  azure: {
    model: "production",
    path: "/openai/v1/responses",
    key: bearer,
    wire: responses,
    refuses: responsesRefuses,
  },
  gemini: {
    base: "/v1beta",
    path: "/v1beta/models/gemini-3.8-flash:streamGenerateContent?alt=sse",
    key: { "x-goog-api-key": "provider-key" },
    wire: generateContent,
    refuses: ({ body, lacksSignature }) => ({
      "Function call is missing a thought_signature": lacksSignature,
      "Invalid JSON payload received. Unknown name":
        ["model", "stream", "max_tokens"].some((field) => field in body) ||
        body.tools[0].functionDeclarations.some(
          (one) => one.parameters && one.parametersJsonSchema,
        ),
    }),
  },
  openrouter: {
    base: "/api/v1",
    path: "/api/v1/chat/completions",
    key: bearer,
    wire: chat(
      (signature, text) => ({
        reasoning: text,
        reasoning_details: [
          { type: "reasoning.text", text, signature, format: "anthropic-claude-v1", index: 0 },
        ],
      }),
      (usage) => ({ usage: { ...usage, cost: 0.025 } }),
    ),
    refuses: claudeRefuses,
  },
  groq: {
    base: "/openai/v1",
    path: "/openai/v1/chat/completions",
    key: bearer,
    wire: chat(reasoning, (usage) => ({ x_groq: { usage } })),
    refuses: ({ body }) => textOnly(body),
  },
  cerebras: {
    base: "/v1",
    path: "/v1/chat/completions",
    key: bearer,
    wire: chat(reasoning),
    refuses: ({ body }) => textOnly(body),
  },
  "llama.cpp": {
    base: "/v1",
    model: "gpt-oss-20b",
    path: "/v1/chat/completions",
    key: bearer,
    wire: chat(undefined, (usage) => ({ usage, timings: { predicted_per_second: 9.5 } })),
    refuses: grammarRefuses,
  },
  ollama: {
    model: "gpt-oss:20b",
    path: "/v1/chat/completions",
    key: bearer,
    wire: chat(reasoning),
    refuses: grammarRefuses,
  },
};
