import { labelsOf, projectOf, runGoal } from "../shell-goal.ts";

const BYTES = 300e6;
const CONTENTS = {
  "random bytes": `head -c ${BYTES} /dev/urandom`,
  text: `seq -f 'row %.0f,of,a table' 1e8 | head -c ${BYTES}`,
};

export default async function largeFile() {
  const figures = [];
  for (const [kind, write] of Object.entries(CONTENTS)) {
    const { peakMb, seconds } = await runGoal(projectOf(10), labelsOf(1), { write });
    figures.push(
      {
        measure: `The largest process, with 300 MB of ${kind}`,
        value: peakMb,
        unit: "MB",
        atMost: 300,
      },
      { measure: "  The goal's time", value: seconds, unit: "s" },
    );
  }
  return figures;
}
