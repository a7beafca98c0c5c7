import { createContext, useContext } from "react";
import { type Client, createClient } from "../../../../shared/protocol/client.ts";
import { mayAct, type Person } from "../../../../shared/protocol/people.ts";
import { watchSilence } from "./silence.ts";

/** These reorder the text around them, so that a diff can read as what it is not. */
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;

export interface Session {
  api: Client;
  person: Person;
  signOut(): void;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (session === undefined) throw new Error("Nobody is signed in.");
  return session;
}

export function useMayAct(): boolean {
  return mayAct(useSession().person, "operator");
}

export function connect(token?: string): Client {
  return createClient({ url: location.origin, token, fetch: fetchPlainly });
}

async function fetchPlainly(request: Request): Promise<Response> {
  const reply = fetch(request, { cache: "no-store" });
  const response = await (request.method === "GET" ? watchSilence(reply) : reply);
  const text = (await response.text()).replace(
    REORDERING,
    (mark) => `<U+${mark.charCodeAt(0).toString(16).toUpperCase()}>`,
  );
  return new Response(text, { status: response.status });
}
