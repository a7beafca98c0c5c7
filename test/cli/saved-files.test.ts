import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readRoleFile, writeFiles } from "../../cli/org-files.ts";
import { importFrom } from "../../cli/org-transfer.ts";
import { shapeOrg } from "../support/shaped-org.ts";
import { tempDir } from "../support/temp.ts";
import { testOrg } from "../support/test-org.ts";

// Configuration files are in bad-input.test.ts.

const ROLE =
  "---\ndescription: Sécurité\ndone: [tests, review]\n---\n\nCheck the café.\n\tTwice.\n";

const utf16 = (text) => Buffer.from(text, "utf16le");
const SAVED = [
  ["with a BOM and CRLF", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["as UTF-16LE with CRLF", (text) => utf16(`\uFEFF${text.replaceAll("\n", "\r\n")}`)],
  ["as UTF-16BE", (text) => utf16(`\uFEFF${text}`).swap16()],
  ["as UTF-16 without a BOM", utf16],
];

function readSaved(bytes) {
  const path = join(tempDir(), "auditor.md");
  writeFileSync(path, bytes);
  return readRoleFile(path, "auditor.md");
}

it.each([
  ...SAVED,
  ["with a trailing comma", (text) => text.replace("review]", "review,]")],
  ["with a tab after a key", (text) => text.replace("description: ", "description:\t")],
])("reads a role the same when it is saved %s", async (_, save) => {
  expect(await readSaved(save(ROLE))).toMatchObject({
    description: "Sécurité",
    done: [{ kind: "tests" }, { kind: "review" }],
    prompt: "Check the café.\n\tTwice.",
  });
});

it.each([
  [Buffer.from(ROLE, "latin1"), "auditor.md is neither UTF-8 nor UTF-16 text"],
  [ROLE.replace(" [tests, review]", "\n\t- tests"), "auditor.md:4: Tabs are not allowed"],
])("names the cause when it cannot read a role (%#)", async (bytes, message) => {
  await expect(readSaved(bytes)).rejects.toThrow(message);
});

it("finds no change in an export that was saved again in any of those ways", async () => {
  const org = await testOrg({ testCommand: "make café" });
  await shapeOrg(org.api);
  const files = Object.entries((await org.api.exportOrg({})).files);
  for (const [name, save] of SAVED) {
    const folder = tempDir();
    await writeFiles(folder, Object.fromEntries(files.map(([path, text]) => [path, save(text)])));
    expect((await importFrom(org.api, folder)).changes, name).toEqual([]);
  }
});
