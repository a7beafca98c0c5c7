import { BASE_IMAGE, startPodman } from "../../support/podman.ts";
import { PROGRAMS } from "../../support/project.ts";
import { onTestFinished } from "../clean-up.ts";

const IMAGE = "localhost/runner";

/** On the tests' stand-in for `node:24-slim`. It needs `scripts/install-test-tools.sh`. */
export default async function image() {
  const podman = await startPodman();
  onTestFinished(podman.stop);
  const flags = ["--isolation=chroot", "--pull=never", `--build-arg=BASE_IMAGE=${BASE_IMAGE}`];
  await podman.run("build", ...flags, ...podman.npmMounts(), "--tag", IMAGE, PROGRAMS);
  const megabytes = async (name) =>
    Number((await podman.run("image", "inspect", "--format={{.Size}}", name)).stdout) / 1e6;
  const own = await podman.run(
    "run",
    "--rm",
    "--network=none",
    IMAGE,
    "du",
    "-sb",
    "/opt/downbeat",
  );

  return [
    { measure: "The runner's image, unpacked", value: await megabytes(IMAGE), unit: "MB" },
    { measure: "  Its base", value: await megabytes(BASE_IMAGE), unit: "MB" },
    { measure: "  Downbeat's own files", value: Number.parseInt(own.stdout, 10) / 1e6, unit: "MB" },
  ];
}
