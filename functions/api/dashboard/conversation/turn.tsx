import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "../parts/status.tsx";
import { Moment } from "../task/moment.tsx";

interface TurnProps {
  icon: LucideIcon;
  tone: Tone;
  /** Who did what. */
  heading: ReactNode;
  at: string;
  isPersons?: boolean;
  children?: ReactNode;
}

/** One entry of a conversation. */
export function Turn({ icon: Icon, tone, heading, at, isPersons, children }: TurnProps): ReactNode {
  return (
    <li className={`turn ${tone}`}>
      <Icon />
      <div className={isPersons ? "bubble" : undefined}>
        <p className="turn-head">
          <span>{heading}</span>
          <Moment at={at} />
        </p>
        {children}
      </div>
    </li>
  );
}
