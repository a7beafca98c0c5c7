import { SIMULATED } from "./faults.ts";

/** Dear, so that a few calls reach a cap. A token's price is then this many millionths of a dollar. */
export const PRICE = { inputPerMTok: 100, outputPerMTok: 1000 };
const INPUT_TOKENS = 10;

/** The model provider, which keeps a bill of its own. It is all that `fetch` can reach. */
export class Provider {
  /** By beat, in millionths of a dollar. */
  bills = new Map();

  constructor(world) {
    this.world = world;
    globalThis.fetch = (_, { body }) => this.answer(JSON.parse(body));
  }

  async answer({ max_tokens: limit, messages: [{ content }] }) {
    const { faults, random } = this.world;
    const { beat, wasFenced } = JSON.parse(content);
    if (wasFenced) this.world.fail("a fenced runner changes nothing", `${beat} called the model`);
    await this.world.sleep(random.between(100, 4000));
    if (faults.isOut("the provider is down"))
      return reply(529, { error: { message: `${SIMULATED}overloaded` } });
    if (faults.strikes("the provider's limit is reached")) {
      const error = { type: "rate_limit_error", message: `${SIMULATED}rate limit` };
      return reply(429, { error }, { "retry-after": random.pick(["5", "100", "400"]) });
    }
    const tokens = Math.min(limit, random.between(20, 500));
    const cost = INPUT_TOKENS * PRICE.inputPerMTok + tokens * PRICE.outputPerMTok;
    this.bills.set(beat, (this.bills.get(beat) ?? 0) + cost);
    faults.mayThrow("the provider's reply breaks");
    return reply(200, {
      type: "message",
      content: [],
      stop_reason: tokens === limit ? "max_tokens" : "end_turn",
      usage: { input_tokens: INPUT_TOKENS, output_tokens: tokens },
    });
  }
}

function reply(status, body, headers = {}) {
  return {
    status,
    ok: status === 200,
    headers: new Headers(headers),
    text: async () => JSON.stringify(body),
  };
}
