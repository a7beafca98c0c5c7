import type { Command } from "commander";
import { distance } from "fastest-levenshtein";
import { commandPath, commandsBelow } from "./command-tree.ts";

const SUGGESTED = 4;

/** What other tools call the same thing. */
const SYNONYMS = new Map([
  ["ls", "list"],
  ["rm", "remove"],
  ["list", "status"],
  ["ps", "status"],
  ["top", "watch"],
  ["tail", "logs"],
  ["stop", "cancel"],
  ["kill", "cancel"],
  ["start", "run"],
  ["setup", "init"],
  ["reject", "deny"],
  ["dashboard", "serve"],
  ["delete", "remove"],
  ["remove", "delete"],
  ["create", "add"],
  ["add", "create"],
]);

/**
 * Refuses a command that does not exist, with those that may be meant. The parser's own suggestions
 * miss `help stauts`, `stauts --help`, and a group that has a default command.
 */
export function checkCommandName(program: Command, args: string[]): void {
  let group = program;
  for (const word of args.filter((arg) => arg !== "--json" && arg !== "help")) {
    if (group.commands.length === 0 || word.startsWith("-")) return;
    const next = group.commands.find((one) => [one.name(), ...one.aliases()].includes(word));
    // The parser has not run yet, and the error must still be JSON for those who asked.
    if (next === undefined) program.setOptionValue("json", args.includes("--json"));
    group = next ?? group.error(`error: unknown command '${word}'${suggest(group, word)}`);
  }
}

function suggest(group: Command, typed: string): string {
  const word = typed.toLowerCase();
  const synonym = SYNONYMS.get(word);
  const meant =
    [
      group.commands.filter((one) => [word, synonym].includes(one.name())),
      commandsBelow(group).filter((one) => one.name() === word),
      group.commands
        .filter((one) => isNear(word, one.name()))
        .toSorted((a, b) => distance(word, a.name()) - distance(word, b.name())),
      group.commands.filter((one) => one.name() === SYNONYMS.get(synonym ?? "")),
    ].find((found) => found.length > 0) ?? [];
  const names = meant.slice(0, SUGGESTED).map(commandPath);
  if (names.length === 0) return "";
  return `\n(Did you mean ${names.length > 1 ? "one of " : ""}${names.join(", ")}?)`;
}

function isNear(word: string, name: string): boolean {
  const letters = (text: string): string => [...text].sort().join("");
  return (
    distance(word, name) <= (word.length > 3 ? 2 : 1) ||
    letters(word) === letters(name) ||
    (word.length > 1 && name.startsWith(word))
  );
}
