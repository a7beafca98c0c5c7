import "./jitless.ts";
import "./styles/index.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { SignedIn } from "./shell/signed-in.tsx";
import { applyTheme } from "./shell/theme.tsx";
import { Views } from "./shell/views.tsx";

applyTheme();
createRoot(document.getElementById("root") ?? document.body).render(
  <StrictMode>
    <SignedIn>
      <Views />
    </SignedIn>
  </StrictMode>,
);
