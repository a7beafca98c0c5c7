import type { ReactNode } from "react";
import { Field } from "../parts/field.tsx";
import { Brand } from "./brand.tsx";

interface SignInProps {
  /** Why the last try failed. */
  trouble?: ReactNode;
  onToken(token: string): void;
}

export function SignIn({ trouble, onToken }: SignInProps): ReactNode {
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
        <Field label="Token">
          <input name="token" type="password" required autoComplete="off" />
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
