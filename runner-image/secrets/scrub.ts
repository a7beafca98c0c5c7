import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, readFile, stat, writeFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { formsOf } from "./forms.ts";

/**
 * Overwrites these values wherever a step has left them in a folder: a package manager's settings,
 * say, or its log. No process may be at work there.
 */
export async function scrub(folder: string, values: string[]): Promise<void> {
  const lines = values.flatMap((value) => (value.includes("\n") ? value.split(/\r?\n/) : []));
  const forms = [...values, ...lines].flatMap(formsOf);
  if (forms.length === 0) return;
  for (const path of await filesWith(folder, forms)) {
    const content = await readFile(path);
    for (const form of forms) {
      for (let at = content.indexOf(form); at !== -1; at = content.indexOf(form, at + 1)) {
        content.fill("*", at, at + Buffer.byteLength(form));
      }
    }
    const { mode } = await stat(path);
    await chmod(path, mode | 0o200);
    await writeFile(path, content);
    await chmod(path, mode);
  }
}

/** It follows no link. The values go by standard input, which `ps` does not show. */
async function filesWith(folder: string, forms: string[]): Promise<string[]> {
  const args = ["-r", "-l", "--null", "-F", "-D", "skip", "-f", "-", "--", folder];
  const grep = spawn("grep", args, { env: { PATH: process.env.PATH, LC_ALL: "C" } });
  grep.stdin.on("error", () => undefined).end(`${forms.join("\n")}\n`);
  const [found, complaint, [code]] = await Promise.all([
    text(grep.stdout),
    text(grep.stderr),
    once(grep, "close"),
  ]);
  if (code !== 0 && code !== 1) throw new Error(`Cannot search what setup left: ${complaint}`);
  return found.split("\0").filter((path) => path !== "");
}
