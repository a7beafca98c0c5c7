import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { type Environment, supervisorEnvironment } from "../../runner-image/process/environment.ts";
import { exec } from "../../runner-image/process/exec.ts";
import { findProgram } from "../../runner-image/process/find-program.ts";
import { SandboxChoice } from "../../runner-image/sandbox/choice.ts";
import type { BackendName, Config } from "../../shared/protocol/config.ts";
import { clip, describeError, firstLine } from "../../shared/protocol/text.ts";
import { ledgerPath, orgsFolder } from "./home.ts";
import { installHint } from "./install-hint.ts";
import { readOwnRepository } from "./locate/links.ts";
import { Repository } from "./repository.ts";
import { temporaryFolder } from "./temporary.ts";

const ASK_MS = 20_000;
const CONTAINERS: BackendName[] = ["podman", "docker"];

/** The programs that each backend needs, with the package that has each. */
const NEEDS: Record<string, Record<string, string>> = {
  bwrap: { bwrap: "bubblewrap" },
  srt: process.platform === "darwin" ? {} : { bwrap: "bubblewrap", socat: "socat", rg: "ripgrep" },
  podman: { podman: "podman" },
  docker: { docker: "" },
};

type Wanted = Omit<Config["sandbox"], "allowedHosts"> & { needsImage: boolean };

/** The sandbox flags, which override the configuration for this process's runners. */
export interface SandboxFlags {
  sandbox?: Config["sandbox"]["backend"];
  gvisor?: boolean;
  unattended?: boolean;
}

/** Finds the best sandbox that works here, once for each setting. */
export class SandboxChooser {
  flags: SandboxFlags = {};
  private readonly place: { home: string; programs: string; env: Environment };
  private readonly known = new Map<string, Promise<SandboxChoice>>();

  constructor(home: string, programs: string, env: Environment) {
    this.place = { home, programs, env };
  }

  /** `image` is a repository's own, which only a container can honour. */
  async choose(
    { allowedHosts: _, ...settings }: Config["sandbox"],
    image?: string,
  ): Promise<SandboxChoice> {
    const { sandbox, gvisor, unattended } = this.flags;
    const wanted = {
      ...settings,
      backend: sandbox ?? settings.backend,
      gvisor: gvisor ?? settings.gvisor,
      image: image ?? settings.image,
      needsImage: image !== undefined,
    };
    const key = JSON.stringify([wanted, unattended]);
    const chosen = this.known.get(key) ?? this.search(wanted);
    this.known.set(key, chosen);
    // A refusal is not cached, since someone may fix the sandbox and retry.
    if ((await chosen).refusal !== undefined) this.known.delete(key);
    return await chosen;
  }

  private async search(wanted: Wanted): Promise<SandboxChoice> {
    const base = SandboxChoice.parse({
      ...wanted,
      backend: "none",
      shareLoopback: false,
      org: await this.describeOrg(),
    });
    if (wanted.needsImage && !candidates(wanted).every((name) => CONTAINERS.includes(name))) {
      const problem = `The repository's image, ${wanted.image}, needs podman or docker, and the backend is "${wanted.backend}".`;
      return { ...base, refusal: `${problem} Set sandbox.backend to "auto", or unset the image.` };
    }
    if (wanted.backend === "none") {
      const needy = this.flags.unattended ? "An unattended run" : wanted.gvisor && "gVisor";
      return needy
        ? { ...base, refusal: `${needy} needs a sandbox, and the backend is "none".` }
        : base;
    }
    const passedOver: string[] = [];
    for (const backend of candidates(wanted)) {
      const shareLoopback =
        wanted.shareLoopback && backend === "srt" && process.platform === "darwin";
      const choice = await this.tryBackend({ ...base, backend, shareLoopback });
      if (typeof choice !== "string") return choice;
      passedOver.push(`${backend}: ${clip(choice.replace(/\s+/g, " ").trim(), 400)}`);
    }
    if (wanted.needsImage) {
      const problem = `The repository's image, ${wanted.image}, cannot be run here`;
      return { ...base, refusal: `${problem}:\n- ${passedOver.join("\n- ")}` };
    }
    const refusal = [
      `Agents run only in a sandbox, and none works here:\n- ${passedOver.join("\n- ")}`,
      "To run them as you instead, with all your files open to them, pass `--sandbox none`, " +
        'or set sandbox.backend to "none".',
    ].join("\n");
    return { ...base, refusal };
  }

  private async describeOrg(): Promise<SandboxChoice["org"]> {
    const { home, env } = this.place;
    const own = readOwnRepository(home);
    // XDG_STATE_HOME may have differed when an org was made.
    const beside = dirname(home).endsWith(join("downbeat", "orgs")) ? [dirname(home)] : [];
    const isThere = own !== undefined && existsSync(own.root);
    return {
      home,
      ledger: ledgerPath(home),
      others: [orgsFolder(env), orgsFolder({ HOME: env.HOME }), ...beside],
      workTrees: isThere ? await new Repository(own.root, env).workTrees() : [],
    };
  }

  /** The choice, completed, or why the backend does not work. */
  private async tryBackend(given: SandboxChoice): Promise<SandboxChoice | string> {
    const { programs, env } = this.place;
    const { backend, gvisor } = given;
    const isContainer = CONTAINERS.some((name) => name === backend);
    if (gvisor && !isContainer) return "gVisor runs under docker or podman only.";
    const missing = Object.entries(NEEDS[backend] ?? {}).filter(
      ([name]) => !findProgram(name, env),
    );
    if (missing.length > 0) {
      const hint = installHint(
        missing.flatMap(([, pack]) => pack || []),
        env,
      );
      return `there is no ${missing.map(([name]) => `\`${name}\``).join(" or ")} on PATH. ${hint}`;
    }

    const choice = isContainer
      ? await askEngine(given, env)
      : { ...given, srt: backend === "srt" ? srtPath() : "" };
    if (typeof choice === "string") return choice;
    const { selfTest } = await import("../../runner-image/sandbox/self-test.ts");
    const spec = { choice, programs, env: supervisorEnvironment(env) };
    return (await selfTest(spec, temporaryFolder(env))) ?? choice;
  }
}

function candidates({ backend, gvisor, needsImage }: Wanted): BackendName[] {
  if (backend !== "auto") return [backend];
  // On Linux srt needs bubblewrap, and is slower than it.
  return gvisor || needsImage
    ? CONTAINERS
    : [process.platform === "darwin" ? "srt" : "bwrap", ...CONTAINERS];
}

function srtPath(): string {
  const manifest = createRequire(import.meta.url).resolve(
    "@anthropic-ai/sandbox-runtime/package.json",
  );
  return join(dirname(manifest), "dist", "cli.js");
}

/** No image is pulled unasked: it is a large download, and a choice of whom to trust. */
async function askEngine(choice: SandboxChoice, env: Environment): Promise<SandboxChoice | string> {
  const { backend, image } = choice;
  const options = { env: supervisorEnvironment(env), timeoutMs: ASK_MS };
  const ask = (...args: string[]): Promise<string> => exec(backend, args, options);
  const field = backend === "podman" ? ".Host.Security.Rootless" : ".SecurityOptions";
  let security: string;
  try {
    security = await ask("info", `--format={{json ${field}}}`);
  } catch (error) {
    return `its engine does not answer: ${firstLine(describeError(error).replace(/^Command failed.*\n/, ""))}`;
  }
  const imageId = await ask("image", "inspect", "--format={{.Id}}", image).catch(() => "");
  if (imageId === "")
    return `it lacks the image. Run \`${backend} pull ${image}\`, or name another.`;
  return { ...choice, imageId, rootless: /^true|name=rootless/.test(security) };
}
