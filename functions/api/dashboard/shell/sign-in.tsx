import { type ReactNode, useEffect, useState } from "react";
import { describeError } from "../../../../shared/protocol/text.ts";
import { connect } from "../data/session.ts";
import { leaveToSignIn } from "../data/single-sign-on.ts";
import { Field } from "../parts/field.tsx";
import { Command } from "../parts/text.tsx";
import { Brand } from "./brand.tsx";

interface SignInProps {
  /** Why the last try failed. */
  trouble?: ReactNode;
  onToken(token: string): void;
  onTrouble(trouble: string): void;
}

export function SignIn({ trouble, onToken, onTrouble }: SignInProps): ReactNode {
  const provider = useProvider();
  const leave = (): void => void leaveToSignIn().catch((error) => onTrouble(describeError(error)));
  return (
    <main className="sign-in">
      <title>Sign in · Downbeat</title>
      <form
        className="card"
        onSubmit={(event) => {
          event.preventDefault();
          onToken(String(new FormData(event.currentTarget).get("token")).trim());
        }}
      >
        <Brand />
        <h1>Sign in</h1>
        {trouble && (
          <p className="callout bad" role="alert">
            {trouble}
          </p>
        )}
        {provider && (
          <button type="button" className="button primary" onClick={leave}>
            Continue with {provider}
          </button>
        )}
        <Field label={provider ? "Or use a token" : "Token"}>
          <input name="token" type="password" required autoComplete="off" />
        </Field>
        <button type="submit" className={provider ? "button" : "button primary"}>
          Sign in
        </button>
        {!provider && (
          <p className="muted">
            On your own machine, open the link that <code>downbeat serve</code> prints. For a team's
            org, ask an admin for a token from <code>downbeat token create</code>.
          </p>
        )}
      </form>
    </main>
  );
}

/** The host of the org's provider. While the org does not answer, only a token is offered. */
function useProvider(): string | undefined {
  const [provider, setProvider] = useState<string>();
  useEffect(() => {
    connect()
      .getSignIn({})
      .then((reply) => setProvider(reply.provider))
      .catch(() => setProvider(undefined));
  }, []);
  return provider;
}

export function SigningIn(): ReactNode {
  return (
    <main className="sign-in">
      <title>Sign in · Downbeat</title>
      <div className="card">
        <Brand />
        <h1>Signing in…</h1>
      </div>
    </main>
  );
}

/** The end of a sign-in that `downbeat login` began. */
export function TerminalCode({ code }: { code: string }): ReactNode {
  return (
    <main className="sign-in">
      <title>Finish in your terminal · Downbeat</title>
      <div className="card">
        <Brand />
        <h1>Finish in your terminal</h1>
        <p>
          Paste this code into <code>downbeat login</code>. It works once, and not for long.
        </p>
        <Command text={code} noun="code" />
        <p className="callout warn">
          If you did not run that command yourself, close this page. Whoever did could use the code
          to act as you.
        </p>
      </div>
    </main>
  );
}
