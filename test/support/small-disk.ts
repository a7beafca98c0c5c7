import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";

/**
 * A file system of a few megabytes at `path`, mounted where only the programs that are started
 * through `enter` can see it. It goes with the last of them.
 */
export async function smallDisk(path, megabytes) {
  mkdirSync(path, { recursive: true });
  const script = `mount -t tmpfs -o size=${megabytes}m small "$0" && echo mounted && exec cat`;
  const holder = spawn("unshare", ["--mount", "sh", "-c", script, path], { cwd: "/" });
  onTestFinished(() => void holder.stdin.end());
  const [said] = await Promise.race([once(holder.stdout, "data"), once(holder.stderr, "data")]);
  if (String(said) !== "mounted\n") throw new Error(`Cannot mount a small disk: ${said}`);

  const seen = `/proc/${holder.pid}/root${path}`;
  const filler = join(seen, "filler");
  return {
    /** Where the test itself finds it. */
    seen,
    enter: (cwd) => ["nsenter", `--target=${holder.pid}`, "--mount", `--wdns=${cwd}`],
    fill(sparedBytes = 0) {
      expect(() => writeFileSync(filler, Buffer.alloc((megabytes + 1) << 20))).toThrow("ENOSPC");
      execFileSync("truncate", [`--size=-${sparedBytes}`, filler]);
    },
    makeRoom: () => rmSync(filler),
  };
}
