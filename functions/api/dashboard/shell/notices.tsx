import { CircleCheck } from "lucide-react";
import { createContext, type ReactNode, useContext, useEffect, useState } from "react";
import { Staleness } from "./staleness.tsx";

const SHOWN_MS = 5000;

const NoticeContext = createContext<(text: string) => void>(() => undefined);

/** Gives a way to say that something was done. */
export function useNotice(): (text: string) => void {
  return useContext(NoticeContext);
}

export function Notices({ children }: { children: ReactNode }): ReactNode {
  const [notice, setNotice] = useState<string>();
  useEffect(() => {
    if (notice === undefined) return undefined;
    const timer = setTimeout(() => setNotice(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <NoticeContext value={setNotice}>
      <Staleness />
      {children}
      <div role="status" className="toast">
        {notice && (
          <p>
            <CircleCheck />
            {notice}
          </p>
        )}
      </div>
    </NoticeContext>
  );
}
