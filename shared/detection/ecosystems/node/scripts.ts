import { bare, splitCommands, type Words } from "../../shell.ts";
import type { Package, Scripts } from "./package.ts";

const CALLERS = /^(npm|pnpm|yarn|bun|nr|run-[sp]|npm-run-all2?|concurrently)$/;
const IN_MEMBERS =
  /^(turbo|lerna|nx) |^(npm|pnpm|yarn|bun)\b.* (-[rFCw]|-ws|--(recursive|filter|dir)|(--)?workspaces?)\b/;

/** A script, and all that it runs in turn. */
export function reachedFrom(start: string, scripts: Scripts): string[] {
  const reached = new Set([start]);
  for (const name of reached) {
    const words = commandsOf(scripts.get(name))
      .filter((command) => CALLERS.test(command[0] ?? "") || command.includes("--run"))
      .flatMap((command) => command.flatMap((word) => word.split(/\s+/)))
      .map((word) => word.replace(/^(npm|pnpm|yarn):/, ""));
    for (const other of scripts.keys()) {
      const isCalled = words.some((word) => names(word, other));
      if (isCalled || other === `pre${name}` || other === `post${name}`) reached.add(other);
    }
  }
  return [...reached];
}

/** npm-run-all takes `lint:*`, and pnpm `/^lint:.+/`. */
function names(word: string, script: string): boolean {
  const prefix = /^([\w:-]*)\*+$|^\/\^?([\w:-]+).*\/$/.exec(word);
  return prefix ? script.startsWith(prefix[1] || prefix[2] || "\n") : word === script;
}

/** The commands of a script and of all that it runs, in the workspace's members too. */
export function commandsFrom(start: string, { scripts, members }: Package): Words[] {
  const own = reachedFrom(start, scripts).flatMap((name) => commandsOf(scripts.get(name)));
  const delegated = own
    .filter((words) => IN_MEMBERS.test(words.join(" ")))
    .flatMap((command) => {
      const words = command.map((word) => word.replace(/^--[\w-]+=|^\.\//g, ""));
      const named = members.filter(({ folder, manifest }) =>
        words.some((word) => word === folder || word === manifest.name),
      );
      return (named.length > 0 ? named : members).flatMap((member) =>
        words.flatMap((word) => (member.scripts.has(word) ? commandsFrom(word, member) : [])),
      );
    });
  return [...own, ...delegated];
}

function commandsOf(script = ""): Words[] {
  return splitCommands(script)
    .map((words) => bare(words[0] === "npx" ? words.slice(1) : words))
    .filter(([program]) => program !== undefined && !"()".includes(program));
}

/** The script that a command of CI runs. */
export function scriptCalledBy(
  [program = "", ...args]: Words,
  scripts: Scripts,
): string | undefined {
  // `nr` runs a script with whichever of those the repository uses.
  if (!/^(npm|pnpm|yarn|bun|nr)$/.test(program) || (program === "bun" && args[0] === "test"))
    return undefined;
  const [first = "", second = ""] = args.filter(
    (word) => !/^(-s|--silent|--if-present)$/.test(word),
  );
  const name = /^run(-script)?$/.test(first) ? second : first.replace(/^t$/, "test");
  return scripts.has(name) ? name : undefined;
}

/** Whether a test script only prints and exits, as the one that `npm init` writes does. */
export function isPlaceholder(script = ""): boolean {
  const commands = script.replace(/"[^"$`]*"|'[^']*'/g, "").split(/&&|\|\||;/);
  return commands.every((command) =>
    /^\s*((echo|exit|true|false|:)( [^|$`>]*)?)?\s*$/.test(command),
  );
}
