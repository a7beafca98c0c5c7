import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import type { Environment } from "./environment.ts";

export function findProgram(name: string, { PATH = "" }: Environment): string | undefined {
  return PATH.split(":")
    .map((folder) => join(folder, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}
