import { editOrAdd } from "../connector/edit-or-add.ts";
import type { GoalReport, Milestone, Reply, Tracker } from "../kernel/core/tracker.ts";
import type { Block } from "../markup/blocks.ts";
import {
  approvalOf,
  describeEdits,
  describeHeadline,
  describeHold,
  describeReply,
  describeResult,
  describeStatus,
} from "../markup/status.ts";
import { threadOf } from "./message.ts";
import { type Button, type Content, MAX_BUTTONS, render } from "./rich-text.ts";
import { marked, type Own, type Threads } from "./threads.ts";

/** In a goal's thread, a command needs no mention. */
const CALL = "";

const MORE: Block = { line: ["To ask for more, mention Downbeat here."], isSmall: true };

/** What Downbeat says in a thread. */
export function postsIn(
  threads: Threads,
): Pick<Tracker, "statusText" | "showStatus" | "showReply" | "showMilestone"> {
  return {
    statusText: (report) =>
      JSON.stringify(marked(`status ${report.goal.id}`, render(describeStatus(report, CALL)))),

    async showStatus(id, { goal, text, known }) {
      const [thread, content] = [threadOf(id), JSON.parse(text) as Content];
      return await editOrAdd(known, {
        edit: (ts) => threads.edit(thread, ts, content),
        find: async () =>
          (await threads.ours(thread)).find(({ marker }) => marker === `status ${goal}`)?.ts,
        add: () => threads.post(thread, content),
      });
    },

    async showReply(id, reply) {
      const [thread, marker] = [threadOf(id), `reply ${reply.key}`];
      if ((await threads.ours(thread)).some((one) => one.marker === marker)) return;
      await threads.post(thread, marked(marker, replyContent(reply)));
    },

    async showMilestone(id, milestone, report) {
      const ofGoal = `turn ${report.goal.id} `;
      const [thread, marker] = [threadOf(id), ofGoal + milestone.key];
      const ours = await threads.ours(thread);
      const content = milestoneContent(milestone, report);
      if (content && !ours.some((one) => one.marker === marker))
        await threads.post(thread, marked(marker, content));

      // What was asked before this turn has been answered, or is asked again when its time comes.
      const earlier = ours.filter(
        (one) =>
          one.marker !== marker && [ofGoal, "reply "].some((kind) => one.marker.startsWith(kind)),
      );
      for (const one of earlier.filter(hasButtons))
        await threads.edit(thread, one.ts, withoutButtons(one.content));
    },
  };
}

function replyContent(reply: Reply): Content {
  const blocks = describeReply(reply, CALL);
  const { choices = [] } = reply;
  return render(blocks, choices.length <= MAX_BUTTONS ? choices : []);
}

/** That the work goes on needs no notification. */
function milestoneContent({ phase, hold }: Milestone, report: GoalReport): Content | undefined {
  const { goal } = report;
  if (phase === "working") return undefined;
  const more = phase === "done" ? [MORE] : [];
  if (hold === undefined)
    return render([describeHeadline(goal, CALL), ...describeResult(goal), ...more]);
  const approval = approvalOf(hold);
  if (approval === undefined) return render(describeHold(hold, CALL));
  const buttons: Button[] = [
    { label: "Approve", command: `approve ${approval}`, style: "primary" },
    { label: "Deny", command: `deny ${approval}`, style: "danger" },
  ];
  return render([...describeHold(hold, CALL), ...describeEdits(report)], buttons);
}

function hasButtons({ content }: Own): boolean {
  return content.blocks.some(({ type }) => type === "actions");
}

function withoutButtons({ text, blocks }: Content): Content {
  const note = render([{ line: ["This no longer waits for an answer."], isSmall: true }]);
  return { text, blocks: [...blocks.filter(({ type }) => type !== "actions"), ...note.blocks] };
}
