import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { lastInstant, nextInstant } from "../../shared/kernel/routines/instants.ts";
import { describeSchedule, ScheduleInput } from "../../shared/protocol/schedule.ts";
import { at, dueInstants, iso, wallClock } from "../support/calendar.ts";

// It holds a leap day.
const [FROM, TO] = [Date.UTC(2027, 2, 1), Date.UTC(2028, 2, 5)];

const timing = (text, timezone = "UTC") => ({ schedule: ScheduleInput.parse(text), timezone });

function instantsOf(text, timezone) {
  const instants = [];
  const given = timing(text, timezone);
  for (let time = nextInstant(given, FROM); time < TO; time = nextInstant(given, time))
    instants.push(time);
  return instants;
}

describe.each([
  "America/New_York",
  "Europe/London",
  // Its clocks change by half an hour, at midnight, by two hours, and never but 45 minutes off.
  "Australia/Lord_Howe",
  "America/Santiago",
  "Antarctica/Troll",
  "Asia/Kathmandu",
])("a year in %s", (zone) => {
  const clock = wallClock(zone, FROM, TO);
  it.each([
    ["daily 2:15", at(2, 15)],
    ["daily 00:00", at(0, 0)],
    ["weekdays 9:00", (wall) => at(9, 0)(wall) && wall.weekday >= 1 && wall.weekday <= 5],
    ["weekly Saturday 23:30", (wall) => at(23, 30)(wall) && wall.weekday === 6],
    ["monthly 30@1:45", (wall) => at(1, 45)(wall) && wall.day === Math.min(30, wall.lastDay)],
    ["monthly last@0:30", (wall) => at(0, 30)(wall) && wall.day === wall.lastDay],
    ["cron */15 0-3 * * SUN", ({ hour, weekday }) => hour <= 3 && weekday === 0],
  ])("has each instant of %s", (text, matches) => {
    expect(instantsOf(text, zone).map(iso)).toEqual(dueInstants(clock, matches).map(iso));
  });
});

it("reads the days of a cron expression as Unix does", () => {
  const field = (least, most) => {
    const number = fc.integer({ min: least, max: most });
    const step = fc.integer({ min: 2, max: 5 });
    const range = fc.tuple(number, number).map((ends) => ends.sort((a, b) => a - b));
    return fc.oneof(
      fc.constant({ text: "*", has: () => true }),
      step.map((by) => ({ text: `*/${by}`, has: (n) => (n - least) % by === 0 })),
      range.map(([a, b]) => ({ text: `${a}-${b}`, has: (n) => n >= a && n <= b })),
      fc
        .uniqueArray(number, { minLength: 1, maxLength: 3 })
        .map((list) => ({ text: list.join(), has: (n) => list.includes(n) })),
    );
  };
  const noons = wallClock("UTC", FROM, TO).filter(([time]) => time % 43_200_000 === 0);
  const property = fc.property(field(1, 31), field(1, 12), field(0, 7), (day, month, weekday) => {
    const needsBoth = day.text.startsWith("*") || weekday.text.startsWith("*");
    const expected = noons.filter(([time]) => {
      const date = new Date(time);
      const days = [
        day.has(date.getUTCDate()),
        weekday.has(date.getUTCDay()) || (date.getUTCDay() === 0 && weekday.has(7)),
      ];
      const isDay = needsBoth ? days.every(Boolean) : days.some(Boolean);
      return date.getUTCHours() === 12 && month.has(date.getUTCMonth() + 1) && isDay;
    });
    const text = `cron 0 12 ${day.text} ${month.text} ${weekday.text}`;
    expect(instantsOf(text).map(iso), text).toEqual(expected.map(([time]) => iso(time)));
  });
  fc.assert(property, { seed: 5, numRuns: 80 });
});

it.each([
  ["daily 2:30", "America/New_York", "2027-03-14T00:00Z", ["03-14T07:00", "03-15T06:30"]],
  ["daily 1:30", "America/New_York", "2027-11-07T00:00Z", ["11-07T05:30", "11-08T06:30"]],
  ["daily 2:10", "Australia/Lord_Howe", "2027-10-02T00:00Z", ["10-02T15:30", "10-03T15:10"]],
  ["hourly 30", "America/New_York", "2027-11-07T05:00Z", ["11-07T05:30", "11-07T07:30"]],
  ["every 1h", "America/New_York", "2027-11-07T04:59Z", ["11-07T05:00", "11-07T06:00"]],
  ["cron 0 0 1 Sept *", "UTC", "2027-01-01T00:00Z", ["09-01T00:00", "09-01T00:00"]],
  ["cron 0 9 * * tues,THURS", "UTC", "2027-01-01T00:00Z", ["01-05T09:00", "01-07T09:00"]],
  ["CRON 0 9 * February Friday-sun", "UTC", "2027-01-01T00:00Z", ["02-05T09:00", "02-06T09:00"]],
  ["cron @Weekly", "UTC", "2027-01-01T00:00Z", ["01-03T00:00", "01-10T00:00"]],
])("%s in %s, from %s, comes at %j in UTC", (text, zone, from, expected) => {
  const first = nextInstant(timing(text, zone), Date.parse(from));
  const second = nextInstant(timing(text, zone), first);
  expect([first, second].map((time) => iso(time).slice(5, 16))).toEqual(expected);
});

it("finds the last instant of a downtime of any length", () => {
  const text = "cron 0,15 2 1-3,14 * *";
  const all = instantsOf(text, "America/New_York");
  const end = fc.oneof(fc.integer({ min: all[0] + 1, max: TO }), fc.constantFrom(...all.slice(1)));
  const property = fc.property(end, (time) => {
    const last = lastInstant(timing(text, "America/New_York"), all[0], time);
    expect(last).toBe(all.findLast((instant) => instant < time));
  });
  fc.assert(property, { seed: 5, numRuns: 50 });
});

it.each([
  ["Daily 9:00", "daily 09:00"],
  ["weekdays 09:00", "weekdays 09:00"],
  ["WEEKLY Monday 9:00", "weekly mon@09:00"],
  ["weekly tUEs @ 17:30", "weekly tue@17:30"],
  [{ kind: "weekly", time: "9:05", day: "FRI" }, "weekly fri@09:05"],
  ["monthly Last@0:00", "monthly 31@00:00"],
  ["every 2 Hours", "every 2h"],
  ["every 1d", "every 1d"],
  ["every 36h", "every 36h"],
  ["every 90m", "every 90m"],
  ["hourly", "hourly 0"],
  [" cron 0  9 * * 1 ", "cron 0 9 * * 1"],
])("reads %j as %s, and that as the same", (given, text) => {
  expect(describeSchedule(ScheduleInput.parse(given))).toBe(text);
  expect(ScheduleInput.parse(text)).toEqual(ScheduleInput.parse(given));
});
