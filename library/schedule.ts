import { Schedule as Schema } from "../shared/protocol/schedule.ts";
import { explainInvalid } from "../shared/protocol/validation.ts";

export type Schedule = Schema;

/** When a routine fires. Times are `9:00` or `09:00`, in the routine's time zone. */
export const Schedule = {
  every: (minutes: number): Schedule => checked({ kind: "every", minutes }),
  hourly: (minute = 0): Schedule => checked({ kind: "hourly", minute }),
  daily: (time: string): Schedule => checked({ kind: "daily", time }),
  /** Monday to Friday. */
  weekdays: (time: string): Schedule => checked({ kind: "weekdays", time }),
  weekly: (day: string, time: string): Schedule => checked({ kind: "weekly", day, time }),
  /** In a month that is too short, on its last day. */
  monthly: (day: number, time: string): Schedule => checked({ kind: "monthly", day, time }),
  /** Five Unix fields. */
  cron: (expression: string): Schedule => checked({ kind: "cron", expression }),
};

function checked(schedule: Schedule): Schedule {
  const parsed = Schema.safeParse(schedule);
  if (parsed.success) return parsed.data;
  throw new RangeError(`Bad schedule: ${explainInvalid(parsed.error)}`);
}
