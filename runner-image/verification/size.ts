import type { ChangeSize } from "../../shared/protocol/evidence.ts";
import type { JobOf } from "../../shared/protocol/runner.ts";
import { clip } from "../../shared/protocol/text.ts";
import { measureChange } from "../git/changes.ts";
import type { Mirror } from "../git/mirror.ts";
import { matcherOf } from "./patterns.ts";

export async function measureSize(
  mirror: Mirror,
  { base, commit, sensitivePaths }: JobOf<"verify">,
): Promise<ChangeSize> {
  const { lines, paths } = await measureChange(mirror, base, commit);
  const sensitive = paths.filter(matcherOf(sensitivePaths, { nocase: true })).slice(0, 5);
  return { lines, sensitive: sensitive.map((path) => clip(path, 300)) };
}
