export interface FailedTest {
  name: string;
  /** A class, a package or a file, as the test tool sees fit. */
  classname?: string;
  file?: string;
  /** The suites around it, the outermost first. */
  suites?: string[];
  /** Whole, and like the names not yet masked. */
  message?: string;
  /** Stands for whatever a damaged report may hide, and so never matches a known failure. */
  isUnreadable?: true;
}

/** The one name by which a test is shown. */
export function nameOf({ name, classname, suites = [] }: FailedTest): string {
  // Node gives every test the class `test`, and Jest repeats the test's name.
  if (classname === name) return name;
  const scope = classname && classname !== "test" ? [classname] : suites;
  return [...scope, name].join(" > ");
}

/** In a pattern, `*` stands for any text. All else is literal, since names have brackets. */
export function isKnownFailure(test: FailedTest, patterns: string[]): boolean {
  if (test.isUnreadable) return false;
  const names = spellingsOf(test);
  return patterns.some((pattern) => names.some((name) => matches(pattern.trim(), name)));
}

/** The ways in which test tools print a test, and so in which people copy it. */
function spellingsOf(test: FailedTest): string[] {
  const { name, classname = "", file } = test;
  // Gradle keeps a method's parentheses, and Vitest puts its suites into the name.
  const own = [name, name.replace(/\(\)$/, "")];
  const bare = name.split(" > ").at(-1) ?? name;
  const shortClass = classname.slice(classname.lastIndexOf(".") + 1);
  const scopes = [classname, shortClass, file ?? "", ...pytestScopes(classname)].filter(Boolean);
  const scoped = scopes.flatMap((scope) =>
    [".", "#", "::", " ", " > "].flatMap((joint) => own.map((one) => scope + joint + one)),
  );
  return [nameOf(test), ...own, bare, ...scoped];
}

/** A report has `tests.test_a.Class` for `tests/test_a.py::Class`. Any dot may end the file. */
function pytestScopes(classname: string): string[] {
  const parts = classname.split(".");
  return parts.map((_, at) =>
    [`${parts.slice(0, at + 1).join("/")}.py`, ...parts.slice(at + 1)].join("::"),
  );
}

/** Matches without a regular expression, which a long name could make run for ever. */
function matches(pattern: string, name: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return name === pattern;
  if (!name.startsWith(first)) return false;
  let at = first.length;
  for (const piece of rest) {
    const found = name.indexOf(piece, at);
    if (found === -1) return false;
    at = found + piece.length;
  }
  return name.slice(at).endsWith(last);
}
