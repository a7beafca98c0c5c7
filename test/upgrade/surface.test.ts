import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { commandPath, commandsBelow } from "../../cli/command-tree.ts";
import { EXIT } from "../../cli/errors.ts";
import { defineProgram } from "../../cli/program.ts";
import { Config } from "../../shared/protocol/config.ts";
import { jsonSchemaOf } from "../support/fuzz/from-schema.ts";
import { DOCUMENT, OPERATIONS } from "../support/operations.ts";
import { fakeStreams } from "../support/terminal.ts";
import { ROOT } from "../support/tools.ts";

const PROMISE = `The public surface has changed. People's scripts, programs and stacks rely on it.
An addition is fine if callers may ignore it. To remove or rename anything, to require what was
optional, or to ask for a higher scope breaks them: see "What stays compatible" in docs/upgrading.md.
If the change keeps that promise, record it: npx vitest run test/upgrade/surface.test.ts --update
`;

const TYPES = join(ROOT, "dist/types");

/** The built declarations, less what no caller can use. */
function declarations(...modules) {
  return modules
    .flatMap((module) =>
      readFileSync(join(TYPES, module), "utf8")
        .replace(/\/\*\*.*?\*\//gs, "")
        .replace(/^export declare function .*?;$/gms, "")
        .replace(/ from ".*"/g, "")
        .split("\n"),
    )
    .filter((line) => !/^\s*(import |#?private|$)/.test(line));
}

function library() {
  const groups = readdirSync(join(TYPES, "library/groups")).map((name) => `library/groups/${name}`);
  const own = ["index", "org", "open", "schedule"].map((name) => `library/${name}.d.ts`);
  return declarations(...own, ...groups.sort(), "cli/local/beat-runner.d.ts");
}

const cdk = () => declarations("infra/index.d.ts", "infra/downbeat.d.ts", "infra/props.d.ts");

function commands() {
  const program = defineProgram(() => () => undefined, fakeStreams());
  const choices = ({ argChoices }) => (argChoices ? ` (${argChoices.join("|")})` : "");
  const described = [program, ...commandsBelow(program)].map((command) => {
    const args = command.registeredArguments.map((one) => {
      const name = `${one.name()}${one.variadic ? "..." : ""}${choices(one)}`;
      return one.required ? `<${name}>` : `[${name}]`;
    });
    const flags = command.options.map(
      (one) => `\n  ${one.flags}${choices(one)}${one.mandatory ? ", required" : ""}`,
    );
    return (
      ["downbeat", commandPath(command), ...args].filter(Boolean).join(" ") + flags.sort().join("")
    );
  });
  return [`exit codes: ${JSON.stringify(EXIT)}`, ...described.sort()];
}

/** A schema as a type, with a line for each field. */
function typeOf(schema, indent = "") {
  const options = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  if (schema.$ref) return schema.$ref.split("/").at(-1);
  if (options) return options.map((one) => typeOf(one, indent)).join(schema.allOf ? " & " : " | ");
  if (schema.enum || "const" in schema)
    return (schema.enum ?? [schema.const]).map((one) => JSON.stringify(one)).join(" | ");
  if (schema.items) return `list of ${typeOf(schema.items, indent)}`;
  if (schema.additionalProperties instanceof Object && !schema.properties)
    return `map of ${typeOf(schema.additionalProperties, indent)}`;
  const fields = Object.entries(schema.properties ?? {}).map(([name, part]) => {
    const mark = schema.required?.includes(name) ? "" : "?";
    return `\n${indent}  ${name}${mark}: ${typeOf(part, `${indent}  `)}`;
  });
  return `${schema.type ?? "any"}${fields.sort().join("")}`;
}

/** The runners' own routes are held to their recordings. */
function routes() {
  const people = OPERATIONS.filter(({ path }) => !path.startsWith("/v1/runner/"));
  const described = people.map(({ method, path, access, parameters, body, answer }) =>
    [
      `${path} ${method}, for ${access}`,
      ...parameters.map((one) => `${one.in} ${one.name}${one.required ? "" : "?"}`),
      ...(body ? [`takes ${typeOf(body, "  ")}`] : []),
      `gives ${typeOf(answer, "  ")}`,
    ].join("\n  "),
  );
  return [...described.sort(), ...named(DOCUMENT.components.schemas)];
}

function settings() {
  const schema = jsonSchemaOf(Config);
  return [typeOf(schema), ...named(schema.$defs ?? {})];
}

function named(schemas) {
  return Object.entries(schemas)
    .map(([name, schema]) => `${name}: ${typeOf(schema)}`)
    .sort();
}

it.each(Object.entries({ library, cdk, commands, routes, settings }))(
  "keeps the public surface: %s",
  async (name, describe) => {
    await expect(`${describe().join("\n")}\n`)
      .toMatchFileSnapshot(`surface/${name}.txt`)
      .catch((error) => {
        throw Object.assign(error, { message: PROMISE });
      });
  },
);
