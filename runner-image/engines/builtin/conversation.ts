import type { ModelMessage } from "ai";
import { clipMiddle } from "../../../shared/protocol/text.ts";
import type { Model } from "./model.ts";
import { fitPictures, type Picture, picturesIn, withPictures } from "./pictures.ts";
import handOver from "./prompts/hand-over.md";
import resume from "./prompts/resume.md";

/** This ratio is on the low side, so that estimates of size err on the high side. */
const CHARACTERS_PER_TOKEN = 3;
/** A screenshot, at most providers. */
const PICTURE_TOKENS = 2000;
const FULL_AT = 0.8;
const RECORDED_PART_CHARACTERS = 3000;
const SHRINK_TRIES = 4;

/** The agent's messages, which are compacted when they no longer fit the context. */
export class Conversation {
  messages: ModelMessage[];
  private readonly brief: string;
  /** The brief, and what people have added to it, which are never compacted. */
  private readonly opening: ModelMessage[];
  private capacity: number;
  private tokens: number;
  private turns = 0;

  constructor(brief: string, contextTokens: number, pictures: Picture[] = []) {
    this.brief = brief;
    this.capacity = contextTokens;
    this.opening = [withPictures(brief, pictures)];
    this.messages = [...this.opening];
    this.tokens = estimateTokens(this.messages);
  }

  addReply(messages: ModelMessage[], reportedTokens: number): void {
    this.add(...messages);
    this.tokens = reportedTokens || this.tokens;
    this.turns++;
  }

  addToBrief(text: string, pictures: Picture[]): void {
    const message = withPictures(text, pictures);
    this.opening.push(message);
    this.add(message);
  }

  add(...messages: ModelMessage[]): void {
    this.messages = fitPictures([...this.messages, ...messages]);
    this.tokens += estimateTokens(messages);
  }

  /** Never true straight after compacting, or a brief that nearly fills the context would loop. */
  get isFull(): boolean {
    return this.turns > 1 && this.tokens > this.capacity * FULL_AT;
  }

  /** The provider has shown that the context is smaller than configured. */
  noteOverflow(): void {
    if (this.turns === 0) {
      throw new Error(
        "The brief alone does not fit the model's context. Shorten the goal, or use a larger model.",
      );
    }
    this.capacity = Math.min(this.capacity, this.tokens);
  }

  /** Starts afresh from the brief and the model's own notes on its work so far. */
  async compact(model: Model): Promise<void> {
    const record = this.messages.slice(1).map(toRecord).join("\n\n");
    const lastReply = this.messages.findLastIndex(({ role }) => role === "assistant");
    const unseen = this.messages
      .slice(Math.max(1, lastReply))
      .filter((one) => picturesIn([one]).length > 0 && !this.opening.includes(one));
    let room = Math.floor((this.capacity * CHARACTERS_PER_TOKEN) / 2);
    for (let tries = 0; tries < SHRINK_TRIES; tries++, room = Math.floor(room / 2)) {
      const parts = [clipMiddle(this.brief, Math.floor(room / 2)), clipMiddle(record, room)];
      const content = `<brief>\n${parts[0]}\n</brief>\n\n<record>\n${parts[1]}\n</record>`;
      const messages: ModelMessage[] = [{ role: "user", content }];
      const answer = await model({ system: handOver, messages, tools: {} });
      if (answer.kind === "overflow") continue;
      // A model can spend its whole reply on thinking, and then leaves no notes.
      if (answer.cutShort && answer.text.trim() === "") continue;
      this.messages = [
        ...this.opening,
        { role: "user", content: `${resume}\n${answer.text}` },
        ...unseen,
      ];
      this.tokens = estimateTokens(this.messages);
      this.turns = 0;
      return;
    }
    throw new Error("The model's context is too small to go on in. Use a larger model.");
  }
}

/** Neither a picture's base64 nor a provider's signatures are read as text. */
function estimateTokens(messages: ModelMessage[]): number {
  const text = JSON.stringify(messages, (key, value: unknown) =>
    key === "image" || key === "providerOptions" ? undefined : value,
  );
  return (
    Math.ceil(text.length / CHARACTERS_PER_TOKEN) + picturesIn(messages).length * PICTURE_TOKENS
  );
}

function toRecord({ role, content }: ModelMessage): string {
  if (typeof content === "string") return `${role}: ${content}`;
  const lines = content.flatMap((part) => {
    if (part.type === "text") return `${role}: ${part.text}`;
    if (part.type === "tool-call") return `call: ${part.toolName} ${JSON.stringify(part.input)}`;
    return part.type === "tool-result" && "value" in part.output
      ? `result: ${part.output.value}`
      : [];
  });
  return lines.map((line) => clipMiddle(line, RECORDED_PART_CHARACTERS)).join("\n");
}
