import { readFile } from "node:fs/promises";
import { INTENT_TOO_LONG, MAX_INTENT_BYTES } from "../shared/protocol/task.ts";
import { decodeSaved, describeError, errorCode } from "../shared/protocol/text.ts";
import { UsageError } from "./errors.ts";

export function decodeText(bytes: Uint8Array, name: string): string {
  try {
    return decodeSaved(bytes, { fatal: true });
  } catch {
    // An old Windows or Mac code page cannot be told from another, and a guess could garble a
    // command.
    throw new UsageError(`${name} is neither UTF-8 nor UTF-16 text. Save it as UTF-8.`);
  }
}

/** `name` is the file as the user knows it. */
export async function readTextFile(path: string, name: string): Promise<string> {
  return decodeText(await readFile(path).catch(cannotRead(name)), name);
}

export function cannotRead(name: string): (error: unknown) => never {
  return (error) => {
    const why = errorCode(error) === "ENOENT" ? "there is no such file" : describeError(error);
    throw new UsageError(`Cannot read ${name}: ${why}. Check the path.`);
  };
}

/** A goal as it was given: `-` stands for standard input. */
export async function readIntent(text: string): Promise<string> {
  if (text !== "-") return text;
  const chunks: Buffer[] = [];
  // As UTF-16, with its mark, a goal that fits can take twice the room.
  let room = 2 * MAX_INTENT_BYTES + 2;
  for await (const chunk of process.stdin) {
    room -= chunk.length;
    if (room < 0) throw new UsageError(`Standard input: ${INTENT_TOO_LONG}.`);
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks), "Standard input");
}
