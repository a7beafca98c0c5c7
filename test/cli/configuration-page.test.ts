import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { z } from "zod";
import { Config } from "../../shared/protocol/config.ts";
import { RepoSettings } from "../../shared/protocol/org.ts";
import { ROOT } from "../support/tools.ts";

const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");
const PAGE = read("docs/configuration.md");

/** From the page's tables whose first heading is `title`: each name, with the cell beside it. */
function listed(title) {
  const tables = PAGE.split("\n\n").filter((block) => block.startsWith(`| ${title} |`));
  const rows = tables.flatMap((table) => table.trim().split("\n").slice(2));
  const entries = rows.flatMap((row) => {
    const [, names, beside] = row.split("|");
    return [...names.matchAll(/`(.+?)`/g)].map(([, name]) => [name, beside.trim()]);
  });
  return new Map(entries);
}

/** Each key that takes a value of its own, with its default. A record's keys are `<name>`. */
function keysOf(node, path = []) {
  const forms = node.anyOf ?? [node];
  const children = forms.flatMap(({ properties = {}, additionalProperties: entry }) =>
    entry?.properties ? [["<name>", entry]] : Object.entries(properties),
  );
  const isGroup = children.length > 0 && forms.length === 1;
  return [
    ...(isGroup ? [] : [[path.join("."), node.default]]),
    ...children.flatMap(([name, child]) => keysOf(child, [...path, name])),
  ];
}

const schemaKeys = (schema) => keysOf(z.toJSONSchema(schema, { unrepresentable: "any" }));

/** A role's provider and engine have the keys of the org's, which are listed once. */
const SETTINGS = new Map(
  schemaKeys(Config).map(([key, value]) => {
    const [shared] = key.match(/^roles\.<name>\.(provider|engine)/) ?? [];
    return shared ? [shared, undefined] : [key, value];
  }),
);

it("lists every setting of the org, and no other", () => {
  expect([...listed("Setting").keys()].sort()).toEqual([...SETTINGS.keys()].sort());
});

it("gives each default as the schema has it", () => {
  const cells = listed("Setting");
  // A long list is described, and not spelt out.
  const defaults = [...SETTINGS]
    .filter(([, value]) => value !== undefined && !(Array.isArray(value) && value.length > 5))
    .map(([key, value]) => [key, `\`${JSON.stringify(value)}\``]);
  expect(defaults.map(([key]) => [key, cells.get(key)])).toEqual(defaults);
});

it("lists every setting of a repository, and no other", () => {
  expect([...listed("Repository's setting").keys()].sort()).toEqual(
    Object.keys(RepoSettings.shape).sort(),
  );
});

it("lists every variable that the CLI reads by name", () => {
  const sources = readdirSync(join(ROOT, "cli"), { recursive: true }).filter((path) =>
    path.endsWith(".ts"),
  );
  const names = sources.flatMap((path) => read("cli", path).match(/(?<=\benv\.)[A-Z_]+\b/g) ?? []);
  const variables = listed("Variable");
  expect(names).toContain("DOWNBEAT_HOME");
  expect(names.filter((name) => !variables.has(name))).toEqual([]);
});
