import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { findTool } from "./tools.ts";

export const BASE_IMAGE = "localhost/base";

/** Podman with a store of its own, which holds the stand-in for `node:24-slim`. */
export async function startPodman() {
  const folder = mkdtempSync(join(tmpdir(), "dbt-podman-"));
  const env = {
    CONTAINERS_CONF: join(folder, "containers.conf"),
    CONTAINERS_STORAGE_CONF: join(folder, "storage.conf"),
  };
  // Its default limits are above what a container within a container may ask for.
  const limits = 'default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]';
  // With no KVM, and no cgroups of its own to manage.
  const runsc = join(folder, "runsc");
  writeFileSync(runsc, '#!/bin/sh\nexec runsc --ignore-cgroups --network=none "$@"\n', {
    mode: 0o755,
  });
  writeFileSync(
    env.CONTAINERS_CONF,
    `[containers]\n${limits}\n[engine]\nruntime = "runc"\n[engine.runtimes]\nrunsc = ["${runsc}"]\n`,
  );
  writeFileSync(
    env.CONTAINERS_STORAGE_CONF,
    `[storage]\ndriver = "overlay"\ngraphroot = "${folder}/images"\nrunroot = "${folder}/run"\n`,
  );
  const wholeEnv = { ...env, PATH: process.env.PATH, HOME: folder };
  const run = (...args) => promisify(execFile)(findTool("podman"), args, { env: wholeEnv });
  const path = "ENV=PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
  await run("import", "--change", path, findTool("base.tar"), BASE_IMAGE);
  return {
    env,
    wholeEnv,
    run,
    /** Flags by which npm, in a build, has this machine's registry and authorities. */
    npmMounts() {
      const registry = execFileSync("npm", ["config", "get", "registry"], { encoding: "utf8" });
      const authorities = process.env.NODE_EXTRA_CA_CERTS;
      const npmrc = join(folder, "npmrc");
      writeFileSync(npmrc, `registry=${registry}${authorities ? "cafile=/root/ca.pem\n" : ""}`);
      const more = authorities ? [`${authorities}:/root/ca.pem`] : [];
      return [`${npmrc}:/root/.npmrc`, ...more].map((mount) => `--volume=${mount}:ro`);
    },
    async stop() {
      await run("rmi", "--all", "--force");
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
