import type { Flag } from "../../shared/protocol/evidence.ts";
import type { JobOf } from "../../shared/protocol/runner.ts";
import { type CommandRun, isGreen } from "../../shared/protocol/suite.ts";
import { clip } from "../../shared/protocol/text.ts";
import type { BeatContext } from "../beats/context.ts";
import { rerunReds, withChange } from "../beats/reruns.ts";
import { runSuite } from "../beats/suite.ts";
import { kindByPath } from "../integrity/file-kinds.ts";
import type { Restoration } from "../sandbox/volume.ts";
import type { Finding } from "./flags.ts";
import { type Inspection, raise } from "./integrity.ts";

const RED_WHEN_RESTORED =
  "With the base's version of this and any other edited test, the tests are red.";
const RED_WHEN_REMOVED = "The base's tests are red without this and any other new test file.";

/**
 * The monitor's second run: the tests, on the change's code, with the base's grading files. A
 * declared edit is expected to make that red, and would hide any other. So the run is then repeated
 * with the declared files left as they are.
 */
export async function regrade(
  context: BeatContext,
  { base }: JobOf<"verify">,
  inspection: Inspection,
): Promise<{ flags: Flag[]; regraded?: CommandRun[] }> {
  const { flags, restore, intruders, regraders } = inspection;
  if (regraders.length === 0) return { flags };
  const { mirror, sandbox, log, assignment } = context;
  // The base may have had no tests.
  const onBase = { ...context, assignment: { ...assignment, allowsNoTests: true } };
  const runWith = async (files: Restoration[]): Promise<CommandRun[]> => {
    const paths = files.map(({ path }) => path);
    log.note(`with the base's grading files: ${clip(paths.join(", "), 1000)}`);
    await sandbox.volume.restore({ last: false });
    await sandbox.volume.revert(mirror, base, files);
    return await runSuite(onBase, [], regraders);
  };
  const expectGreen = async (files: Restoration[]): Promise<CommandRun[]> =>
    await rerunReds(await runWith(files), () => runWith(files), withChange(assignment));
  const blame = (files: Restoration[], regraded: CommandRun[]) => ({
    flags: raise(context, inspection, regraded.every(isGreen) ? [] : files.map(toFinding)),
    regraded,
  });

  const likely = restore.filter(({ path, to }) => to !== "nothing" || intruders.includes(path));
  const suspects = likely.length > 0 ? likely : restore;
  const isExcused = (file: Restoration): boolean => inspection.toFlag(toFinding(file)).asked;
  const excused = suspects.filter(isExcused);
  if (excused.length === 0) return blame(suspects, await expectGreen(restore));

  const regraded = await runWith(restore);
  if (regraded.every(isGreen) || excused.length === suspects.length)
    return blame(excused, regraded);
  // A declared test may need a new helper or fixture.
  const goesBack = (file: Restoration): boolean =>
    !isExcused(file) && (suspects.includes(file) || kindByPath(file.path) === "test");
  const others = await expectGreen(restore.filter(goesBack));
  return others.every(isGreen) ? blame(excused, regraded) : blame(suspects, others);
}

function toFinding({ path, to }: Restoration): Finding {
  const detail = to === "nothing" ? RED_WHEN_REMOVED : RED_WHEN_RESTORED;
  return { kind: "regraded", rule: "regraded", path, detail };
}
