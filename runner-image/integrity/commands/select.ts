import { join } from "node:path/posix";
import picomatch from "picomatch";

/** The files that a word of a command stands for, as a path, a glob or a folder. */
export function select(word: string, folder: string, paths: string[]): string[] {
  const target = resolveWord(word, folder);
  if (target === undefined) return [];
  if (paths.includes(target)) return [target];
  if (!/[*?[{]/.test(target)) {
    return target === "." ? paths : paths.filter((path) => path.startsWith(`${target}/`));
  }
  // A pattern with many stars can take exponential time to match.
  if (target.split(/\*+/).length > 6) return [];
  const matches = picomatch(target, { posix: true });
  return paths.filter((path) => matches(path));
}

/** The path from the root. A leading variable, as in `$here/check.sh`, is taken for `folder`. */
export function resolveWord(word: string, folder: string): string | undefined {
  const bare = word
    .replace(/^(\$\(.*\)|\$\{.*\}|\$\w+|<rootDir>)\//, "")
    .replace(/^<|\/\.{3}$/, "");
  if (bare === "" || bare.length > 300 || /^[-/]/.test(bare)) return undefined;
  return join(folder, bare).replace(/\/$/, "");
}

const SETTING = /^(-[rcp]|--(require|import|loader|config|setup\w*|test-reporter))$/i;
const FILTER = /^(-[kmtg]|--.*(ignore|exclude|deselect|skip|grep|pattern|cov).*)$/i;

/** A runner's option after which comes a file that sets it up. */
export const takesSetting = (option = ""): boolean => SETTING.test(option);

/** A runner's option after which a path is not a test to run. */
export function takesValue(option = ""): boolean {
  return SETTING.test(option) || (FILTER.test(option) && !/=|^--coverage$/.test(option));
}
