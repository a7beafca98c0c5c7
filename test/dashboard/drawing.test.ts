import fc from "fast-check";
import { expect, test } from "vitest";
import { NODE_HEIGHT } from "../../functions/api/dashboard/graph/drawing.ts";
import { layOut } from "../../functions/api/dashboard/graph/layout.ts";
import { scaleOf } from "../../functions/api/dashboard/timeline/scale.ts";

/** Each task may wait for a few of those after it, so the plan's order is not the graph's. */
const plans = fc
  .array(fc.array(fc.nat(29), { maxLength: 2 }), { minLength: 1, maxLength: 30, size: "max" })
  .map((all) =>
    all.map((picks, at) => ({
      id: `t${at}`,
      after: picks.filter((one) => one > at).map((one) => `t${one}`),
    })),
  );

test("a graph fits its room, has every arrow, and no node covers another", () => {
  fc.assert(
    fc.property(plans, fc.constantFrom(300, 700, 1100), (nodes, room) => {
      const { boxes, arrows, width, height } = layOut(nodes, room, ["LR", "TB"]);
      const edges = nodes.flatMap(({ id, after }) =>
        after.filter((one) => boxes.has(one)).map((one) => `${one} ${id}`),
      );
      expect(arrows.map(({ from, to }) => `${from} ${to}`)).toEqual([...new Set(edges)]);
      expect(arrows.map(({ path }) => path).join()).not.toContain("NaN");
      expect(width).toBeLessThanOrEqual(room);
      const all = [...boxes.values()];
      const isOutside = (box) =>
        box.x < 0 || box.x + box.width > width + 1 || box.y + NODE_HEIGHT > height + 1;
      const covers = (a, b) =>
        a !== b && Math.abs(a.y - b.y) < NODE_HEIGHT && a.x <= b.x && b.x < a.x + a.width;
      expect(all).toHaveLength(nodes.length);
      expect(all.filter((a) => isOutside(a) || all.some((b) => covers(a, b)))).toEqual([]);
    }),
    { seed: 9, numRuns: 20 },
  );
});

test("a timeline draws a night's pause short, and its ticks still tell the time", () => {
  const [minute, night] = [60_000, 8 * 3_600_000];
  const { placeOf, timeAt, pauses } = scaleOf([
    { start: night, end: night + 10 * minute },
    { start: 0, end: 6 * minute },
    { start: 6 * minute + 5000, end: 10 * minute },
  ]);
  expect(pauses).toEqual([{ start: 10 * minute, end: night }]);
  expect(
    [0, 10 * minute, night, night + 10 * minute].map((time) => placeOf(time).toFixed(2)),
  ).toEqual(["0.00", "0.48", "0.52", "1.00"]);
  expect(timeAt(placeOf(night + minute))).toBeCloseTo(night + minute);
});

test("a timeline of one beat that took no time has a place for it", () => {
  expect(scaleOf([{ start: 5, end: 5 }]).placeOf(5)).toBe(0);
});
