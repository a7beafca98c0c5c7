import type { Client } from "../shared/protocol/client.ts";
import type { NewToken } from "../shared/protocol/people.ts";
import { UsageError } from "./errors.ts";
import { type Output, oneLine } from "./output.ts";
import { readSecret } from "./secret-input.ts";

/** The person carries the provider's answer here, so their browser can be on any machine. */
export async function signInAtTerminal(api: Client, output: Output): Promise<NewToken> {
  const { url, verifier } = await api.startSignIn({ body: { client: "terminal" } });
  output.notice(`Open this address in a browser, on any machine, and sign in:\n${oneLine(url)}`);
  const code = await readSecret("Paste the code that the page then shows");
  const answer = Buffer.from(code, "base64").toString();
  if (!new URLSearchParams(answer).has("state"))
    throw new UsageError("That is not the page's code. Log in again, and copy the whole of it.");
  return await api.finishSignIn({ body: { verifier, answer } });
}
