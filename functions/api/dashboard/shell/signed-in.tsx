import {
  MutationCache,
  QueryCache,
  QueryClient,
  QueryClientProvider,
  useQuery,
} from "@tanstack/react-query";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { ApiError } from "../../../../shared/protocol/client.ts";
import { describeError } from "../../../../shared/protocol/text.ts";
import { isProblem } from "../data/errors.ts";
import { connect, SessionContext } from "../data/session.ts";
import type { Arrival } from "../data/single-sign-on.ts";
import { onChangeElsewhere, recall, remember } from "../data/storage.ts";
import { Loaded } from "../parts/states.tsx";
import { SignIn, SigningIn } from "./sign-in.tsx";
import { Staleness } from "./staleness.tsx";

/** No other character can be sent in a header. */
const SENDABLE = /^[!-~]{1,1000}$/;

const MANGLED = "That link is damaged. Copy the whole of it again, or enter a token.";
const REFUSED = (
  <>
    That token is unknown or revoked, or has expired. A link from <code>downbeat serve</code> lasts
    only as long as that command runs.
  </>
);

/** This tab's token, or else why it has none. */
interface Standing {
  token?: string;
  trouble?: ReactNode;
  /** The token that a sign-in is about to give. */
  awaited?: Promise<string>;
}

interface SignedInProps {
  arrival?: Arrival;
  children: ReactNode;
}

/**
 * Shows its children to the holder of a token that the API takes, and to others a way in. All of a
 * browser's tabs follow the stored token, and a token is stored only once the API has taken it.
 */
export function SignedIn({ arrival, children }: SignedInProps): ReactNode {
  const [{ token, trouble, awaited }, setStanding] = useState(() => firstStanding(arrival));
  useEffect(() => {
    awaited?.then(
      (given) => setStanding({ token: given }),
      (error) => setStanding({ trouble: describeError(error) }),
    );
  }, [awaited]);
  useEffect(() => onChangeElsewhere("token", () => setStanding(stored())), []);
  useEffect(() => {
    const follow = (): void => {
      const given = takeFromLink();
      if (given !== undefined) setStanding(given);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  if (awaited !== undefined) return <SigningIn />;
  if (token === undefined)
    return (
      <SignIn
        trouble={trouble}
        onToken={(given) => setStanding(offer(given, REFUSED))}
        onTrouble={(why) => setStanding({ trouble: why })}
      />
    );

  const body = { token };
  function signOut(): void {
    // If the org cannot be told, the token still expires.
    connect()
      .signOut({ body })
      .catch(() => undefined);
    remember("token", undefined);
    setStanding({});
  }
  // A refusal can arrive after a newer sign-in, here or in another tab.
  function onRefused(): void {
    if (recall("token") === token) remember("token", undefined);
    setStanding((now) => (now.token === token ? { trouble: REFUSED } : now));
  }
  return (
    <WithToken key={token} token={token} signOut={signOut} onRefused={onRefused}>
      {children}
    </WithToken>
  );
}

function firstStanding(arrival: Arrival | undefined): Standing {
  if (arrival?.kind === "own") return { awaited: arrival.token };
  const standing = takeFromLink() ?? stored();
  return arrival?.kind === "refused" ? { trouble: arrival.reason, ...standing } : standing;
}

function stored(): Standing {
  const token = recall("token");
  return token === undefined ? {} : offer(token, REFUSED);
}

function offer(token: string, trouble: ReactNode): Standing {
  return SENDABLE.test(token) ? { token } : { trouble };
}

/** The token is removed from the address at once, so that a copied link signs nobody in. */
function takeFromLink(): Standing | undefined {
  const token = new URLSearchParams(location.hash.slice(1)).get("token")?.trim();
  if (!token) return undefined;
  history.replaceState(null, "", location.pathname + location.search);
  return offer(token, MANGLED);
}

interface WithTokenProps {
  token: string;
  signOut(): void;
  onRefused(): void;
  children: ReactNode;
}

/** Each token has a cache of its own, so nobody sees what the last person read. */
function WithToken({ token, signOut, onRefused, children }: WithTokenProps): ReactNode {
  const [cache] = useState(() => createCache(onRefused));
  const api = useMemo(() => connect(token), [token]);
  const me = useQuery({ queryKey: ["me"], queryFn: () => api.me({}), staleTime: "static" }, cache);
  const person = me.data;
  useEffect(() => {
    if (person !== undefined) remember("token", token);
  }, [person, token]);
  return (
    <QueryClientProvider client={cache}>
      {person ? (
        <SessionContext value={{ api, person, signOut }}>{children}</SessionContext>
      ) : (
        <main className="sign-in">
          <div>
            <Staleness />
            <Loaded reading={me}>{() => null}</Loaded>
          </div>
        </main>
      )}
    </QueryClientProvider>
  );
}

function createCache(onRefused: () => void): QueryClient {
  const onError = (error: Error): void => {
    if (isProblem(error, "unauthenticated")) onRefused();
  };
  const retry = (failures: number, error: Error): boolean =>
    failures < 1 && error instanceof ApiError && error.isTransient;
  return new QueryClient({
    queryCache: new QueryCache({ onError }),
    mutationCache: new MutationCache({ onError }),
    // A laptop that is off the network still reaches its own org.
    defaultOptions: {
      queries: { retry, networkMode: "always" },
      mutations: { networkMode: "always" },
    },
  });
}
