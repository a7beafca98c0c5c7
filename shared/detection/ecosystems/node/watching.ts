import type { Words } from "../../shell.ts";

// Commands run with CI=true, so a runner that only watches by default, as Vitest does, runs once.

const WATCHERS = /^(nodemon|onchange|chokidar|watchexec|npm-watch|tsc-watch|watch)$/;
const WATCH_FLAG = /\s+--watch(All|-all|-path[= ]\S+)?([= ]true)?(?=\s|$)(?!\s+false\b)/g;
/** For these programs alone, `-w` means to watch. */
const SHORT_FLAG = /(?<=\b(?:mocha|ava|vitest|tsc|tap)\b[^&|;]*)\s-w(?=\s|$)/g;
const SUBCOMMAND = /(?<=\bvitest\s+)(watch|dev)(?=\s|$)/g;
const ANGULAR = /\bng test\b(?![^&|;]*--(no-watch|watch[= ]false))/g;

export function watches(words: Words): boolean {
  const command = words.join(" ");
  return WATCHERS.test(words[0] ?? "") || withoutWatching(command) !== command;
}

/** The same script with its runner told to run once. A watcher around it stays as it is. */
export function withoutWatching(script: string): string {
  return script
    .replace(WATCH_FLAG, "")
    .replace(SHORT_FLAG, "")
    .replace(SUBCOMMAND, "run")
    .replace(ANGULAR, "ng test --watch=false");
}
