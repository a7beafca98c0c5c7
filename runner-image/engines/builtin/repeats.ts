import repeatedCall from "./prompts/repeated-call.md";
import repeatedFailure from "./prompts/repeated-failure.md";
import { isFailedCommand } from "./shell-tools.ts";
import type { ToolReply } from "./tool.ts";

const WARN_AT = 3;
const END_AT = 6;
/** A call that succeeds may be a wait for a server, so it has longer. */
const END_SUCCESS_AT = 30;

interface Streak {
  count: number;
  reply: ToolReply;
  turn: number;
  /** How many different calls had been made. */
  known: number;
}

/** Notices a model that goes round in circles. */
export class Repeats {
  private readonly streaks = new Map<string, Streak>();
  private latest: { name: string; key: string; reply: ToolReply } | undefined;
  private turn = 0;
  private stuck: string | undefined;

  /** Gives the reply, with a warning if the call has come to the same end too often. */
  review({ name, input }: { name: string; input: unknown }, reply: ToolReply): ToolReply {
    const { latest } = this;
    // A model may vary an input that has nothing to do with the error, such as an offset.
    const isAgain = reply.isError && latest?.name === name && latest.reply.text === reply.text;
    const key = isAgain ? latest.key : JSON.stringify([name, input]);
    this.latest = { name, key, reply };
    const last = this.streaks.get(key);
    // Copies in one turn count once, since the model has seen no answer to any of them.
    const step = last?.turn === this.turn ? 0 : 1;
    const count = last && this.continues(last, reply) ? last.count + step : 1;
    const known = this.streaks.size + (last ? 0 : 1);
    this.streaks.set(key, { count, reply, turn: this.turn, known });
    if (count < WARN_AT) return reply;
    const [kind, limit] = hasFailed(reply) ? ["failing call", END_AT] : ["call", END_SUCCESS_AT];
    if (count >= limit) this.stuck = `The model made the same ${kind} ${limit} times.`;
    const warning = hasFailed(reply) ? repeatedFailure : repeatedCall;
    return { ...reply, text: `${reply.text}\n\n${warning.trim()}` };
  }

  /** Throws if the warnings were in vain. */
  endTurn(): void {
    this.turn++;
    if (this.stuck !== undefined) throw new Error(this.stuck);
  }

  /** Running the tests again after a new edit is no repeat. The same refusal always is. */
  private continues(last: Streak, reply: ToolReply): boolean {
    const isSame = last.reply.text === reply.text;
    if (isSame && reply.isError) return true;
    const triedNothingNew = last.known === this.streaks.size;
    return triedNothingNew && (isSame || (hasFailed(last.reply) && hasFailed(reply)));
  }
}

function hasFailed({ isError, text }: ToolReply): boolean {
  return isError || isFailedCommand(text);
}
