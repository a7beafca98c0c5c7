import { Check, LoaderCircle, Minus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Prose } from "../parts/text.tsx";
import type { Step } from "./parse.ts";

/** In a live log, a last call that has no result is still running. */
export function Steps({ steps, isLive }: { steps: Step[]; isLive: boolean }): ReactNode {
  return (
    <ol className="steps" aria-label="Steps">
      {steps.map((step) => (
        <li key={step.number} className={`step-${step.kind}`}>
          {step.kind === "call" ? (
            <Call step={step} isRunning={isLive && step === steps.at(-1)} />
          ) : (
            <Remark step={step} />
          )}
        </li>
      ))}
    </ol>
  );
}

function Call({ step, isRunning }: { step: Step; isRunning: boolean }): ReactNode {
  const { heading, body, result } = step;
  const [tool, ...words] = heading.split(" ");
  const { Icon, tone, name } = lookOf(result, isRunning);
  return (
    <>
      <p className={`call ${tone}`}>
        <Icon role="img" aria-label={name} className={tone === "busy" ? "spin" : undefined} />
        <code>
          <strong>{tool}</strong> {words.join(" ")}
        </code>
      </p>
      {body && <Prose text={body} />}
      {result && (
        <div className={`result ${result.isError ? "bad" : "idle"}`}>
          <Prose text={result.text} />
        </div>
      )}
    </>
  );
}

const LOOKS = {
  done: { Icon: Check, tone: "good", name: "done" },
  failed: { Icon: X, tone: "bad", name: "failed" },
  running: { Icon: LoaderCircle, tone: "busy", name: "running" },
  unanswered: { Icon: Minus, tone: "idle", name: "no result" },
};

function lookOf(result: Step["result"], isRunning: boolean): (typeof LOOKS)["done"] {
  if (result !== undefined) return result.isError ? LOOKS.failed : LOOKS.done;
  return isRunning ? LOOKS.running : LOOKS.unanswered;
}

/** What a command prints follows the supervisor's note of it, and is never folded. */
function Remark({ step: { kind, heading, body } }: { step: Step }): ReactNode {
  if (kind !== "note" && kind !== "output") return <Prose text={`${heading}\n${body}`} />;
  return (
    <>
      {heading && <p className="muted">{heading}</p>}
      {body && <pre>{body}</pre>}
    </>
  );
}
