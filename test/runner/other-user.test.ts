import { execSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { removeFilesOf } from "../../runner-image/sandbox/backends/other-user.ts";
import { tempDir } from "../support/temp.ts";

it.runIf(process.platform === "linux")(
  "removes one user's files from shared folders, but not the beat's, and follows no link",
  async () => {
    const root = tempDir();
    const make =
      "mkdir -p tmp/a tmp/beat kept; touch tmp/a/b tmp/beat/c kept/d; ln -s ../kept tmp/e";
    execSync(make, { cwd: root });
    const sweep = async (uid) => {
      await removeFilesOf(uid, [`${root}/tmp`, `${root}/missing`], `${root}/tmp/beat`);
      return readdirSync(root, { recursive: true }).sort();
    };
    expect(await sweep(process.getuid() + 1)).toContain("tmp/a/b");
    expect(await sweep(process.getuid())).toEqual([
      "kept",
      "kept/d",
      "tmp",
      "tmp/beat",
      "tmp/beat/c",
    ]);
  },
);
