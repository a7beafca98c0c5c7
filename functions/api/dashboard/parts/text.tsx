import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { clip } from "../../../../shared/protocol/text.ts";
import { IconButton } from "./field.tsx";

const FOLDED = { characters: 700, lines: 10 };
const COPIED_MS = 2000;

/** What a person or an agent wrote, as it was written. A long one is folded. */
export function Prose({ text }: { text: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const whole = text.trim();
  const start = clip(whole.split("\n", FOLDED.lines).join("\n"), FOLDED.characters);
  return (
    <div className="prose">
      <p>{isOpen ? whole : start}</p>
      {start !== whole && (
        <button
          type="button"
          className="link"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          {isOpen ? "Show less" : "Show all"}
        </button>
      )}
    </div>
  );
}

export function Command({ text, noun = "command" }: { text: string; noun?: string }): ReactNode {
  const [isCopied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  const label = isCopied ? "Copied" : `Copy the ${noun}`;
  return (
    <span className="command">
      <code>{text}</code>
      <IconButton icon={isCopied ? Check : Copy} label={label} onClick={() => void copy()} />
    </span>
  );
}

export function ShortCommit({ id }: { id: string }): ReactNode {
  return <code>{id.slice(0, 10)}</code>;
}

/** An address from outside is a link only if it is a web page's. */
export function OutsideLink({ url, children }: { url: string; children: ReactNode }): ReactNode {
  if (!/^https?:\/\//.test(url)) return children;
  return (
    <a href={url} rel="noreferrer" target="_blank">
      {children}
    </a>
  );
}
