// Enough of the shell to recognise a command. Nothing that is read here is run as it stands.

/** A simple command, as its words without their quotes. */
export type Words = string[];

const TOKEN =
  /#.*|(\d?>>?&?[ \t]*[^\s;&|()]+)|([;&|\n()])|((?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$\([^)]*\)|[^\s;&|()\\])+)/g;
const HERE_DOCUMENT = /<<-?\s*["']?(\w+)["']?.*\n[\s\S]*?^\s*\1$/gm;

/** The simple commands of a script. A bracket of a subshell is a command of its own. */
export function splitCommands(script: string): Words[] {
  const commands: Words[] = [[]];
  const joined = script.replace(HERE_DOCUMENT, "").replace(/\\\n/g, " ");
  for (const { 2: operator, 3: word } of joined.matchAll(TOKEN)) {
    if (word !== undefined) commands.at(-1)?.push(unquote(word));
    else if (operator !== undefined) commands.push("()".includes(operator) ? [operator] : [], []);
  }
  return commands.filter((words) => words.length > 0);
}

function unquote(word: string): string {
  return word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/g, "$1$2$3");
}

export function isAssignment(word: string): boolean {
  return /^[A-Za-z_]\w*=/.test(word);
}

/** The command that is left without its variables, and without a program that only passes it on. */
export function bare(words: Words): Words {
  const start = words.findIndex(
    (word) => !isAssignment(word) && !/^(env|time|exec|cross-env|-.*)$/.test(word),
  );
  return start === -1 ? [] : words.slice(start);
}

/** Whether a word is the same wherever it runs. */
export function isLiteral(word: string): boolean {
  return !/[$`{}\p{Cc}]/u.test(word);
}

export function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function joinWords(...words: (string | Words)[]): string {
  return words.flat().map(quote).join(" ");
}

export function inTurn(...commands: (string | false | undefined)[]): string {
  return commands.filter(Boolean).join(" && ");
}

/**
 * The wanted options among a command's arguments: `flags` stand alone, and `valued` ones take a
 * value, after `=` or as the next word.
 */
export function pickOptions(args: Words, wanted: { flags?: RegExp; valued?: RegExp }): Words {
  return args.flatMap((word, at) => {
    const [name = "", ...value] = word.split("=");
    const isValued = wanted.valued?.test(name) ?? false;
    if (!isValued) return wanted.flags?.test(word) ? [word] : [];
    const option = value.length > 0 ? [word] : [word, args[at + 1] ?? ""];
    return option.every((one) => one !== "" && isLiteral(one)) ? option : [];
  });
}

/** The values that a command's arguments give to an option. */
export function optionValues(args: Words, valued: RegExp): string[] {
  return pickOptions(args, { valued }).flatMap((word) =>
    valued.test(word) ? [] : word.replace(/^-[\w-]+=/, ""),
  );
}
