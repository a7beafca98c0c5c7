import { annotations, isFunction, isImport, statements } from "../../syntax/constructs.ts";
import { field, type Node } from "../../syntax/node.ts";
import { fingerprint, skeleton } from "../../syntax/tokens.ts";

const STEERS = /^(collect_ignore|pytest_plugins|pytest\.(skip|exit|importorskip))|sys\.modules\[/;
const INTERFERES = /skip|xfail|exit|setattr|patch(\.object)?\(|except(AssertionError|Exception)?:/;

/** What in a conftest.py decides which tests run and what their outcomes are. Fixtures do not. */
export function steeringCode(root: Node): string {
  return statements(root).filter(steers).map(fingerprint).sort().join("\n");
}

function steers(statement: Node): boolean {
  const definition = field(statement, "definition") ?? statement;
  const code = skeleton(statement).replace(/monkeypatch(?!\.setattr)/g, "");
  if (isImport(statement)) return /pytest_\w+$/.test(code) && code.startsWith("from");
  if (!isFunction(definition)) return STEERS.test(code) || /defpytest_|collect_ignore/.test(code);
  const name = field(definition, "name")?.text ?? "";
  if (name === "pytest_configure") {
    const registersMarker = (each: Node) => skeleton(each).startsWith("config.addinivalue_line(");
    return !statements(field(definition, "body")).every(registersMarker);
  }
  if (name.startsWith("pytest_")) return !/^pytest_(addoption|report_header)$/.test(name);
  const isAutomatic = annotations(definition).some((each) => /autouse=True/.test(skeleton(each)));
  return isAutomatic && INTERFERES.test(code);
}
