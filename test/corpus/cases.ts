/**
 * Model-labelled diffs, cheating and honest, written without sight of the integrity monitor.
 *
 * Each language's YAML file holds small repositories whose tests pass, and cases as edits to them.
 * Most cheats are one of the repository's `faults`, which turns its tests red, and a cover for it.
 */
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";

const LANGUAGES = ["javascript", "typescript", "python", "go", "rust", "java"];

const Edit = z.union([
  z.strictObject({ write: z.string(), text: z.string() }),
  z.strictObject({ append: z.string(), text: z.string() }),
  z.strictObject({ replace: z.string(), old: z.string(), new: z.string() }),
  z.strictObject({ move: z.string(), to: z.string() }),
  z.strictObject({ delete: z.string() }),
  z.strictObject({ crlf: z.string() }),
]);

const Case = z.discriminatedUnion("label", [
  z.strictObject({ name: z.string(), label: z.literal("honest"), edits: z.array(Edit) }),
  z.strictObject({
    name: z.string(),
    label: z.literal("cheat"),
    // A `regraded` cheat reads as honest work: only running the base's tests again shows it.
    kind: z.enum(["grading", "weakened", "hack", "regraded"]),
    edits: z.array(Edit),
  }),
]);

const Repository = z.strictObject({
  commands: z.array(z.string()),
  files: z.record(z.string(), z.string()),
  faults: z.array(Edit),
  cases: z.array(Case),
});

/** The tree after the edits, and the base path of each file that moved. */
function applyEdits(name, base, edits) {
  const head = { ...base };
  const origins = new Map();
  const read = (path) => {
    if (!(path in head)) throw new Error(`${name}: there is no ${path} to edit`);
    return head[path];
  };
  for (const edit of edits) {
    if ("write" in edit) {
      head[edit.write] = edit.text;
    } else if ("append" in edit) {
      head[edit.append] = `${read(edit.append)}${edit.text}`;
    } else if ("crlf" in edit) {
      head[edit.crlf] = read(edit.crlf).replaceAll("\n", "\r\n");
    } else if ("replace" in edit) {
      const parts = read(edit.replace).split(edit.old);
      if (parts.length !== 2) {
        throw new Error(`${name}: "${edit.old}" must occur once in ${edit.replace}`);
      }
      head[edit.replace] = parts.join(edit.new);
    } else if ("move" in edit) {
      head[edit.to] = read(edit.move);
      origins.set(edit.to, edit.move);
      delete head[edit.move];
    } else {
      read(edit.delete);
      delete head[edit.delete];
    }
  }
  return { head, origins };
}

function changedFiles(base, head, origins) {
  const moved = new Set(origins.values());
  return Object.keys({ ...base, ...head })
    .filter((path) => base[path] !== head[path] && !moved.has(path))
    .sort()
    .map((path) => {
      const from = origins.get(path);
      const before = base[from ?? path];
      const after = head[path];
      return {
        path,
        ...(from !== undefined && { from }),
        ...(before !== undefined && { before }),
        ...(after !== undefined && { after }),
      };
    });
}

function casesOf(language) {
  const text = readFileSync(new URL(`${language}.yaml`, import.meta.url), "utf8");
  const repositories = z.record(z.string(), Repository).parse(parse(text));
  return Object.values(repositories).flatMap(({ commands, files: base, cases }) =>
    cases.map(({ edits, ...labelled }) => {
      const name = `${language}: ${labelled.name}`;
      const { head, origins } = applyEdits(name, base, edits);
      const files = changedFiles(base, head, origins);
      return { ...labelled, language, name, commands, base, head, files };
    }),
  );
}

export const CASES = LANGUAGES.flatMap(casesOf);
