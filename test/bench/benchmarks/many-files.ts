import { cleanUp } from "../clean-up.ts";
import { labelsOf, projectOf, runGoal } from "../shell-goal.ts";
import { median } from "../timing.ts";

const ROUNDS = 3;

const cpuSecondsOn = async (files) => (await runGoal(projectOf(files), labelsOf(1))).cpuSeconds;

export default async function manyFiles() {
  const [few, many] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    few.push(await cpuSecondsOn(2000));
    many.push(await cpuSecondsOn(20_000));
    await cleanUp();
  }
  return [
    { measure: "Processor time of a one-task goal, on 2,000 files", value: median(few), unit: "s" },
    { measure: "  On 20,000", value: median(many), unit: "s" },
    { measure: "  Against that", value: median(many) / median(few), unit: "×", atMost: 2.5 },
  ];
}
