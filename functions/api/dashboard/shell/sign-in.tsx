import type { ReactNode } from "react";
import { Field } from "../parts/field.tsx";
import { Brand } from "./brand.tsx";

interface SignInProps {
  wasRefused: boolean;
  onToken(token: string): void;
}

export function SignIn({ wasRefused, onToken }: SignInProps): ReactNode {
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
        {wasRefused && (
          <p className="callout bad" role="alert">
            That token is unknown or revoked. A link from <code>downbeat serve</code> lasts only as
            long as that command runs.
          </p>
        )}
        <Field label="Token">
          <input name="token" type="password" required pattern="\s*[!-~]+\s*" autoComplete="off" />
        </Field>
        <button type="submit" className="button primary">
          Sign in
        </button>
        <p className="muted">
          On your own machine, open the link that <code>downbeat serve</code> prints. For a team's
          org, ask an admin for a token from <code>downbeat token create</code>.
        </p>
      </form>
    </main>
  );
}
