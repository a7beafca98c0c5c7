import { useEffect, useMemo } from "react";
import { readAll } from "../../../../shared/protocol/client.ts";
import type { BeatView } from "../../../../shared/protocol/task.ts";
import { type Loadable, useRead } from "../data/read.ts";
import { parseLog, type Step } from "./parse.ts";

/** A beat's steps so far. Only new chunks of its log are read. */
export function useSteps({ id, outcome }: BeatView): { reading: Loadable<unknown>; steps: Step[] } {
  const isLive = outcome === undefined;
  const reading = useRead<string[]>(
    ["log", id],
    // A log's cursor is the number of chunks that have been read.
    async (api, last = []) => [
      ...last,
      ...(await readAll((cursor = String(last.length)) =>
        api.getLog({ params: { id }, query: { cursor } }),
      )),
    ],
    isLive ? "live" : "still",
  );
  const { refetch, data } = reading;
  useEffect(() => {
    if (!isLive) void refetch();
  }, [isLive, refetch]);
  return { reading, steps: useMemo(() => parseLog(data?.join("") ?? ""), [data]) };
}
