import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

/** Reads all else again when `stamp` changes, so that the parts of a page never disagree. */
export function useRefreshOn(stamp: string): void {
  const cache = useQueryClient();
  const last = useRef(stamp);
  useEffect(() => {
    if (last.current !== stamp) void cache.invalidateQueries();
    last.current = stamp;
  }, [cache, stamp]);
}
