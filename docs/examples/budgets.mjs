// A call that would pass the org's cap is refused at the gateway, and its work is held.
import { openScratchOrg } from "./scratch.mjs";

const org = await openScratchOrg({
  async work({ brief, model }) {
    const reply = await fetch(`${model.url}/v1/chat/completions`, {
      method: "POST",
      headers: { authorization: `Bearer ${model.token}`, "content-type": "application/json" },
      body: JSON.stringify({ model: brief.model, messages: [{ role: "user", content: "Hello" }] }),
    });
    throw new Error(await reply.text());
  },
});
await org.configure({
  // The call never gets as far as this address.
  provider: { api: "openai", baseUrl: "http://127.0.0.1:9/v1", key: null },
  models: { strong: "dear", balanced: "dear", fast: "dear" },
  prices: { dear: { inputPerMTok: 10_000, outputPerMTok: 10_000 } },
});
await org.budgets.set("org", 0.01, { window: "week" });
const { id } = await org.submit("Write a long essay", { assignee: "dev" });
await org.drain();
console.log((await org.inspect.task(id)).hold.reason); // budget

await org.budgets.raise("org", 500);
console.log((await org.budgets.list())[0].capUsd); // 500
await org.close();
