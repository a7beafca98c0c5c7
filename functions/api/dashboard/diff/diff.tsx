import { FileDiff as FileIcon, Scissors } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useSearchParams } from "wouter";
import { type BeatView, hasEnded, type TaskView } from "../../../../shared/protocol/task.ts";
import { plural } from "../../../../shared/protocol/text.ts";
import { useRead } from "../data/read.ts";
import { Card } from "../parts/page.tsx";
import { EmptyCard, Loaded } from "../parts/states.tsx";
import { useBeats, useLabels } from "../task/history.ts";
import { hasKeptEdits, KeptEdits } from "../task/kept.tsx";
import { dateTime } from "../task/moment.tsx";
import { type Comment, useComment } from "./comment.tsx";
import { File, Tally } from "./file.tsx";
import { parseDiff } from "./parse.ts";

/** Files that would pass these start closed, and cost nothing to draw until they are opened. */
const OPEN_LINES = { file: 600, page: 3000 };

export function DiffTab({ task }: { task: TaskView }): ReactNode {
  const [params] = useSearchParams();
  const beat = params.get("beat") ?? undefined;
  const id = beat ?? task.id;
  const comment = useComment(task);
  const reading = useRead(["diff", id], (api) => api.getDiff({ params: { id } }), "still");
  return (
    <>
      <Chooser task={task} chosen={beat} />
      {task.status === "cancelled" && hasKeptEdits(task) && (
        <Card title="It was cancelled">
          <KeptEdits task={task} />
        </Card>
      )}
      <Loaded reading={reading}>
        {({ diff }) =>
          diff ? <Files key={id} diff={diff} comment={comment} /> : <NoDiff task={task} />
        }
      </Loaded>
    </>
  );
}

/** Between the whole change, and what each attempt or repair did to it. */
function Chooser({ task, chosen = "" }: { task: TaskView; chosen?: string }): ReactNode {
  const [, setParams] = useSearchParams();
  const labelOf = useLabels(task);
  const beats = useBeats(task).data?.filter(({ diffOfAttempt }) => diffOfAttempt) ?? [];
  if (!beats.some((beat, at) => at > 0 || beat.task !== task.id || beat.id === chosen)) return null;
  const nameOf = ({ task: id, diffOfAttempt, startedAt }: BeatView): string =>
    `${labelOf(id)}, attempt ${diffOfAttempt}, ${dateTime(startedAt)}`;
  return (
    <label className="chooser">
      Show
      <select
        value={chosen}
        onChange={({ target }) =>
          setParams(target.value ? { beat: target.value } : {}, { replace: true })
        }
      >
        <option value="">
          {task.tasks.length > 0 ? "All that has landed" : "The whole change"}
        </option>
        <optgroup label="Only the edits of">
          {beats.map((beat) => (
            <option key={beat.id} value={beat.id}>
              {nameOf(beat)}
            </option>
          ))}
        </optgroup>
      </select>
    </label>
  );
}

function NoDiff({ task }: { task: TaskView }): ReactNode {
  if (task.status === "cancelled" && hasKeptEdits(task)) return null;
  if (hasEnded(task))
    return <EmptyCard icon={FileIcon} title="No change" text="It ended with none to show." />;
  const text =
    task.tasks.length > 0
      ? "This shows what has landed. Each task has its own diff before that."
      : "It appears when a work beat ends.";
  return <EmptyCard icon={FileIcon} title="No change yet" text={text} />;
}

function Files({ diff, comment }: { diff: string; comment?: Comment }): ReactNode {
  const { files, omission } = useMemo(() => parseDiff(diff), [diff]);
  const cut = files.filter(({ isCut }) => isCut);
  let room = OPEN_LINES.page;
  return (
    <>
      {omission && (
        <p className="callout warn">
          <Scissors />
          <span>
            <strong>This diff is not whole.</strong>{" "}
            {cut.length > 0 &&
              `It has only the start of ${plural(cut.length, "file")}, marked as cut. `}
            {omission}
          </span>
        </p>
      )}
      <p className="meta">
        <span>{plural(files.length, "file")}</span>
        <Tally lines={files.flatMap(({ lines }) => lines)} />
        {comment && <span>To comment on a line, press its number.</span>}
      </p>
      {files.map((file) => {
        const fits = file.lines.length <= Math.min(OPEN_LINES.file, room);
        if (fits) room -= file.lines.length;
        return (
          <File
            key={[file.path, ...file.remarks].join()}
            file={file}
            startsOpen={fits}
            comment={comment}
          />
        );
      })}
    </>
  );
}
