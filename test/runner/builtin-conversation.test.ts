import { APICallError } from "ai";
import { expect, it } from "vitest";
import { Conversation } from "../../runner-image/engines/builtin/conversation.ts";
import { CallFailure } from "../../runner-image/engines/builtin/failures.ts";
import { patience } from "../../runner-image/engines/builtin/patience.ts";
import { picturesIn, withPictures } from "../../runner-image/engines/builtin/pictures.ts";

const failure = (statusCode, message, silentMs = 0) =>
  new CallFailure(new APICallError({ message, statusCode, url: "", requestBodyValues: {} }), {
    silentMs,
    hasWritten: false,
  });

it.each([
  [400, "prompt is too long: 213462 tokens > 200000 maximum", "overflow"],
  [400, "Input is too long for requested model.", "overflow"],
  [400, "Your input exceeds the context window of this model", "overflow"],
  [400, "Input tokens exceed the configured limit of 272000 tokens", "overflow"],
  [400, "The input token count (1196265) exceeds the maximum number of tokens", "overflow"],
  [400, "This model's maximum prompt length is 131072", "overflow"],
  [400, "Please reduce the length of the messages or completion", "overflow"],
  [400, "Current length is 9000 while limit is 8192", "overflow"],
  [400, "request (9000 tokens) exceeds the available context size (8192 tokens)", "overflow"],
  [500, "Context size has been exceeded.", "overflow"],
  [429, "Request too large for m on tokens per min: Limit 300, Requested 500.", "overflow"],
  [400, "max_tokens is too large: 32000", "refused"],
  [429, "Too many tokens, please wait before trying again.", "limit"],
  [402, "Too many tokens per day. Stop now: your edits are kept.", "refused"],
  [504, "The request took too long", "outage"],
])("takes %i %j for %s", (status, message, kind) => {
  expect(failure(status, message).kind).toBe(kind);
});

it("tries a stalled call again only once, and only if it has a conversation to lose", () => {
  const stall = failure(502, "it was silent for four minutes", 240_000);
  const later = patience(false);
  expect([patience(true)(stall), later(stall), later(stall)]).toEqual([undefined, 2000, undefined]);
});

const picture = (letter, size) => ({ mediaType: "image/png", data: letter.repeat(size) });
const shown = ({ messages }) => picturesIn(messages).map(({ image }) => image[0]);
const REPLY = [{ role: "assistant", content: "Looking." }];

it("counts no picture as text, and makes room by dropping the tools' older pictures", () => {
  const conversation = new Conversation("THE BRIEF", 50_000, [picture("a", 2_000_000)]);
  const seen = [..."bcd"].map((letter) => {
    conversation.addReply(REPLY, 0);
    conversation.add(withPictures("Look", [picture(letter, 1_000_000)]));
    return shown(conversation).join("");
  });
  expect([seen, conversation.isFull]).toEqual([["ab", "abc", "ad"], false]);
  conversation.add(withPictures("Look", [picture("e", 3_000_000)]));
  expect(shown(conversation)).toEqual(["a"]);
  expect(conversation.messages.at(-1).content).toContain("no room for it");
});

it("keeps through compaction the brief's pictures, and those that the model has yet to see", async () => {
  const conversation = new Conversation("THE BRIEF", 50_000, [picture("a", 8)]);
  for (const letter of "bc") {
    conversation.addReply(REPLY, 0);
    conversation.add(withPictures("Look", [picture(letter, 8)]));
  }
  await conversation.compact(async () => ({ kind: "reply", text: "Notes" }));
  expect(shown(conversation)).toEqual(["a", "c"]);
});
