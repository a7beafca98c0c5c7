import { LoaderCircle, type LucideIcon, SearchX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { isGone } from "../data/errors.ts";

interface Loading<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch(): Promise<unknown>;
}

interface LoadedProps<Data> {
  reading: Loading<Data>;
  children(data: Data): ReactNode;
}

export function Loaded<Data>({ reading, children }: LoadedProps<Data>): ReactNode {
  if (isGone(reading.error)) {
    return (
      <div role="alert">
        <Empty icon={SearchX} title="Not found">
          <p>{reading.error?.message}</p>
        </Empty>
      </div>
    );
  }
  if (reading.data !== undefined) return children(reading.data);
  if (reading.error === null) {
    return (
      <p className="empty loading" aria-busy="true">
        <LoaderCircle className="spin" />
        Loading…
      </p>
    );
  }
  return (
    <div role="alert">
      <Empty icon={TriangleAlert} title="This could not be read">
        <p>{reading.error.message}</p>
        <button type="button" className="button" onClick={() => void reading.refetch()}>
          Try again
        </button>
      </Empty>
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

/** For an empty state that is in no card already. */
export function EmptyCard({ text, ...props }: EmptyProps & { text: string }): ReactNode {
  return (
    <div className="card">
      <Empty {...props}>
        <p>{text}</p>
      </Empty>
    </div>
  );
}
