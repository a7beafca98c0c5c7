import { resolve } from "node:path";
import { isObject } from "../shared/kernel/org/merge-patch.ts";
import type { Settings } from "../shared/protocol/config.ts";
import { readTypedJson } from "../shared/protocol/typed-json.ts";
import { readTextFile } from "./decode.ts";
import { UsageError } from "./errors.ts";
import { asUsageError } from "./file-problems.ts";
import { withServersRenamed } from "./pasted-servers.ts";

export async function readConfigFile(cwd: string, file: string): Promise<Settings> {
  const text = await readTextFile(resolve(cwd, file), file);
  const settings = asUsageError(() => readTypedJson(file, text));
  if (settings === undefined) return {};
  if (isObject(settings)) return withServersRenamed(settings);
  throw new UsageError(`${file} must hold one JSON object, such as { "concurrency": 3 }.`);
}
