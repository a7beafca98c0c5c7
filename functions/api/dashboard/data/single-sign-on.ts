import { SIGN_IN_PATH, SignInClient } from "../../../../shared/protocol/sign-in.ts";
import { connect } from "./session.ts";

/** Only the tab that began a sign-in has this, so no link can sign a person in as someone else. */
const BEGUN = "downbeat.sign-in";

/** What the provider has sent this tab back with. */
export type Arrival =
  | { kind: "terminal"; code: string }
  | { kind: "refused"; reason: string }
  | { kind: "own"; token: Promise<string> };

export async function leaveToSignIn(): Promise<void> {
  const { url, verifier } = await connect().startSignIn({ body: { client: "dashboard" } });
  const back = location.pathname + location.search;
  sessionStorage.setItem(BEGUN, JSON.stringify({ verifier, back }));
  location.assign(url);
}

/** Call this once, as the page loads. The answer is removed from the address at once. */
export function takeArrival(): Arrival | undefined {
  if (location.pathname !== SIGN_IN_PATH) return undefined;
  const answer = location.search.slice(1);
  const query = new URLSearchParams(answer);
  const state = query.get("state");
  const begun = takeBegun();
  history.replaceState(null, "", location.origin + (begun?.back ?? "/"));
  if (state === null) return undefined;
  if (state.startsWith(`${SignInClient.enum.terminal}.`))
    return { kind: "terminal", code: btoa(answer) };
  if (begun === undefined)
    return { kind: "refused", reason: "That sign-in did not begin in this tab. Start again." };
  const finished = connect().finishSignIn({ body: { verifier: begun.verifier, answer } });
  return { kind: "own", token: finished.then(({ token }) => token) };
}

function takeBegun(): { verifier: string; back: string } | undefined {
  try {
    const kept = sessionStorage.getItem(BEGUN);
    sessionStorage.removeItem(BEGUN);
    return kept === null ? undefined : JSON.parse(kept);
  } catch {
    return undefined;
  }
}
