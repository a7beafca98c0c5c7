import { type Query, useQueryClient } from "@tanstack/react-query";
import { WifiOff } from "lucide-react";
import { type ReactNode, useSyncExternalStore } from "react";
import { isGone } from "../data/errors.ts";
import { useIsSilent } from "../data/silence.ts";

/** A page that can no longer be read keeps what it showed, and must not pass for live. */
export function Staleness(): ReactNode {
  const queries = useQueryClient().getQueryCache();
  const trouble = useSyncExternalStore(
    (onChange) => queries.subscribe(() => queueMicrotask(onChange)),
    () => queries.findAll({ type: "active" }).find(isStale)?.state.error?.message,
  );
  const isSilent = useIsSilent();
  if (trouble === undefined && !isSilent) return null;
  return (
    <p className="callout warn stale" role="alert">
      <WifiOff />
      <span>
        <strong>This page is out of date, and keeps trying.</strong>{" "}
        {trouble ?? "The org has not answered."}
      </span>
    </p>
  );
}

function isStale({ state: { error, data } }: Query): boolean {
  return error !== null && data !== undefined && !isGone(error);
}
