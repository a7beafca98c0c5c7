import type { Environment } from "../../runner-image/process/environment.ts";
import { findProgram } from "../../runner-image/process/find-program.ts";

const USUAL = "sudo apt install";
/** The install commands, by the program that shows which package manager a machine has. */
const INSTALLERS = {
  apt: USUAL,
  dnf: "sudo dnf install",
  pacman: "sudo pacman -S",
  zypper: "sudo zypper install",
  apk: "sudo apk add",
  brew: "brew install",
};

/** Empty if there is no package to name. */
export function installHint(packages: string[], env: Environment): string {
  if (packages.length === 0) return "";
  const [, command = USUAL] =
    Object.entries(INSTALLERS).find(([program]) => findProgram(program, env)) ?? [];
  return `Install it: ${command} ${packages.join(" ")}`;
}
