import { EXIT } from "../errors.ts";
import type { Session } from "../session.ts";
import type { HistoryOptions } from "./options.ts";
import { isAsItShouldBe } from "./outcome.ts";
import {
  ASSUMED,
  commitLine,
  renderBeginning,
  renderReplayed,
  renderSummary,
  tally,
} from "./render.ts";
import { type Replayed, replayHistory } from "./replay.ts";
import { findSource } from "./source.ts";

/** `downbeat doctor --history`. */
export async function checkHistory(
  session: Session,
  options: HistoryOptions & { repo?: string },
): Promise<number> {
  const { output } = session;
  let earlier: Replayed | undefined;
  const report = await replayHistory(session, await findSource(session, options.repo), options, {
    begin: (start, count) => output.progress((colors) => renderBeginning(start, count, colors)),
    starting: ({ id, subject }) => output.progress((colors) => commitLine(id, subject, colors)),
    replayed(one) {
      output.progress((colors) => renderReplayed(one, earlier, colors));
      earlier = one;
    },
  });
  const { commits, interrupted } = report;
  const ok = !interrupted && commits.every(({ outcome }) => isAsItShouldBe(outcome));
  const value = { ok, ...report, outcomes: tally(commits), assumed: ASSUMED };
  output.result(value, (colors) => renderSummary(report, colors));
  if (interrupted) return EXIT.interrupted;
  return ok ? EXIT.ok : EXIT.failed;
}
