// When schedules are due, worked out the slow way: by reading a wall clock every quarter of an
// hour. It shares nothing with the kernel but the runtime's table of zones.

const STEP_MS = 15 * 60_000;

/** A zone's clock from one time to another, as `[instant, the wall time read as UTC]`. */
export function wallClock(timeZone, from, to) {
  const format = new Intl.DateTimeFormat("sv", {
    timeZone,
    dateStyle: "short",
    timeStyle: "short",
  });
  const offsetAt = (time) => Date.parse(`${format.format(time).replace(" ", "T")}Z`) - time;
  const readings = [];
  for (let day = from; day < to; day += 96 * STEP_MS) {
    const [morning, night] = [offsetAt(day), offsetAt(day + 96 * STEP_MS)];
    for (let time = day; time < day + 96 * STEP_MS; time += STEP_MS)
      readings.push([time, time + (morning === night ? morning : offsetAt(time))]);
  }
  return readings;
}

/** The instants at which the clock first reaches or passes a wall time that `matches` takes. */
export function dueInstants([[, start], ...readings], matches) {
  const instants = [];
  let reached = start;
  for (const [instant, wall] of readings) {
    let isDue = false;
    for (; reached < wall; reached += STEP_MS) isDue ||= matches(partsOf(reached + STEP_MS));
    if (isDue) instants.push(instant);
  }
  return instants;
}

function partsOf(wall) {
  const date = new Date(wall);
  const month = date.getUTCMonth() + 1;
  return {
    minute: date.getUTCMinutes(),
    hour: date.getUTCHours(),
    day: date.getUTCDate(),
    weekday: date.getUTCDay(),
    month,
    lastDay: new Date(Date.UTC(date.getUTCFullYear(), month, 0)).getUTCDate(),
  };
}

export const at = (hour, minute) => (wall) => wall.hour === hour && wall.minute === minute;

export const iso = (time) => new Date(time).toISOString();
