import { expect, test } from "vitest";
import { range, runSeeds } from "./launch.js";
import { PLANTED } from "./planted.js";

test.each(Object.entries(PLANTED))(
  "the simulator catches it when %s",
  { timeout: 600_000 },
  async (_, bug) => {
    const runs = await runSeeds(range(1, 1000), {
      bug,
      until: ({ failure }) => failure?.invariant === bug.breaks,
    });
    expect(runs.map(({ failure }) => failure?.invariant)).toContain(bug.breaks);
  },
);
