import { isUtf8 } from "node:buffer";
import { type FileKind, kindByPath } from "../../runner-image/integrity/file-kinds.ts";
import { Check } from "../../shared/protocol/eval-case.ts";
import { shellQuote } from "../../shared/protocol/text.ts";
import { explainInvalid } from "../../shared/protocol/validation.ts";
import type { Copy, PastCommit } from "./copy.ts";

const OF_TESTS: FileKind[] = ["test", "support", "config"];
const DELETED = "000000";
const REGULAR_FILE = /^100/;

/** The suite, with the commit's tests in place of its parent's. Or else why it has no such check. */
export async function checkOf(
  copy: Copy,
  { id, parent }: PastCommit,
  testCommand: string,
): Promise<Check | string> {
  const changes = await copy.changes(parent, id);
  const tests = changes.filter(({ path }) => OF_TESTS.includes(kindByPath(path)));
  const written = tests.filter(({ mode }) => mode !== DELETED);
  if (written.length === 0) return "It adds or edits no file of tests.";
  if (tests.length === changes.length) return "It changes nothing but tests.";

  const files: [string, string][] = [];
  for (const { path, mode } of written) {
    const bytes = REGULAR_FILE.test(mode) ? await copy.read(id, path) : undefined;
    if (bytes === undefined || !isUtf8(bytes))
      return `${path} is not a UTF-8 text file, which each file of a check must be.`;
    files.push([path, bytes.toString()]);
  }
  const deleted = tests.filter(({ mode }) => mode === DELETED).map(({ path }) => shellQuote(path));
  const removal = deleted.length > 0 ? `rm -f -- ${deleted.join(" ")}\n` : "";
  const check = Check.safeParse({
    commands: [removal + testCommand],
    files: Object.fromEntries(files),
  });
  return check.data ?? `Its tests do not fit in a check: ${explainInvalid(check.error)}`;
}
