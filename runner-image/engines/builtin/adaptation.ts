import type { ImagePart, ModelMessage } from "ai";
import type { ModelClient } from "../../../shared/protocol/providers.ts";
import type { CallFailure } from "./failures.ts";
import { picturesIn, replacePictures } from "./pictures.ts";
import pictureRefused from "./prompts/picture-refused.md";

/** Thinking counts against the output limit, and may raise it to this many times the setting. */
const MOST_ROOM = 4;

const NO_PICTURES = /\bimages?\b|image_url|vision|multi-?modal|content.{0,20} must be a string/i;
const NO_REASONING = /reasoning_content|encrypted.content|signature.{0,20}thinking/i;
/** llama.cpp answers 500 to a picture that its model cannot take, and OpenRouter 404. */
const OBJECTIONS = [400, 404, 415, 422, 500];

/** What a model turns out to need and to take, which no list of models could keep up with. */
export class Adaptation {
  client: ModelClient;
  outputTokens: number;
  keepsReasoning = true;
  private mostOutputTokens: number;
  private lastOutputTokens: number | undefined;
  private readonly refusedPictures = new Set<ImagePart["image"]>();

  constructor(client: ModelClient, outputTokens: number) {
    this.client = client;
    this.outputTokens = outputTokens;
    this.mostOutputTokens = outputTokens * MOST_ROOM;
  }

  /** The messages without what the provider has refused. */
  apply(messages: ModelMessage[]): ModelMessage[] {
    const isRefused = ({ image }: ImagePart): boolean => this.refusedPictures.has(image);
    const shown = replacePictures(messages, isRefused, pictureRefused);
    return this.keepsReasoning ? shown : shown.map(withoutReasoning);
  }

  /** Takes note of a reply, and gives the next one more room if thinking has used it up. */
  heard({
    cutShort,
    hasThought,
  }: {
    kind: string;
    cutShort?: boolean;
    hasThought?: boolean;
  }): string | undefined {
    const isRaised = cutShort && hasThought && this.outputTokens < this.mostOutputTokens;
    this.lastOutputTokens = isRaised ? this.outputTokens : undefined;
    if (!isRaised) return undefined;
    this.outputTokens *= 2;
    return `Thinking used up the output limit, which is now ${this.outputTokens} tokens.`;
  }

  /** Gives up what the provider objects to, if it can be done without, and says what that was. */
  concede({ status = 0, said }: CallFailure, sent: ModelMessage[]): string | undefined {
    if (!OBJECTIONS.includes(status)) return undefined;
    const pictures = picturesIn(sent);
    if (pictures.length > 0 && NO_PICTURES.test(said)) {
      // The latest picture may be the only bad one.
      const latest = picturesIn(
        [sent.findLast((one) => picturesIn([one]).length > 0) ?? []].flat(),
      );
      for (const { image } of latest) this.refusedPictures.add(image);
      return "The provider refused a picture. Going on without it.";
    }
    if (status === 500) return undefined;
    if (this.client === "chat" && said.includes("/v1/responses")) {
      this.client = "responses";
      return "The model takes tools only on Responses. Going on with that protocol.";
    }
    if (this.keepsReasoning && NO_REASONING.test(said)) {
      this.keepsReasoning = false;
      return "The provider refused the model's reasoning. Going on without it.";
    }
    if (this.lastOutputTokens === undefined) return undefined;
    this.outputTokens = this.mostOutputTokens = this.lastOutputTokens;
    this.lastOutputTokens = undefined;
    return `The provider refused the higher output limit, which is ${this.outputTokens} tokens again.`;
  }
}

function withoutReasoning(message: ModelMessage): ModelMessage {
  if (message.role !== "assistant" || typeof message.content === "string") return message;
  return { ...message, content: message.content.filter(({ type }) => type !== "reasoning") };
}
