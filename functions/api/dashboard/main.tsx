import "./jitless.ts";
import "./styles/index.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { takeArrival } from "./data/single-sign-on.ts";
import { TerminalCode } from "./shell/sign-in.tsx";
import { SignedIn } from "./shell/signed-in.tsx";
import { applyTheme } from "./shell/theme.tsx";
import { Views } from "./shell/views.tsx";

applyTheme();
const arrival = takeArrival();
createRoot(document.getElementById("root") ?? document.body).render(
  <StrictMode>
    {arrival?.kind === "terminal" ? (
      <TerminalCode code={arrival.code} />
    ) : (
      <SignedIn arrival={arrival}>
        <Views />
      </SignedIn>
    )}
  </StrictMode>,
);
