import { appendFileSync, rmSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { describeExit } from "../../../shared/protocol/suite.ts";
import { BoundedText } from "../../process/bounded-text.ts";
import type { Environment } from "../../process/environment.ts";
import type { EngineContext } from "../engine.ts";
import { type CommandEnd, runShell } from "./command.ts";
import type { OutputFiles } from "./output-files.ts";
import { defineTool, type Tool } from "./tool.ts";
import { toolInput } from "./tool-input.ts";

/** What `read_file` can still open. */
const MAX_LOG_BYTES = 19_000_000;
const LOG_IS_FULL = "\n[The rest is not kept: this file has reached its limit.]\n";

export interface Shell {
  checkout: string;
  env: Environment;
  outputs: OutputFiles;
  ran?: EngineContext["ran"];
}

export function shellTool({ checkout, env, outputs, ran }: Shell): Tool {
  const input = toolInput({
    command: z.string().min(1),
    timeout_seconds: z.number().min(1).max(1800).default(300),
  });
  const description =
    "Run a shell command at the root of the checkout, and get its output and exit code. " +
    "`cd` and variables do not carry over. Start a server with `&`: it runs until you finish.";
  return defineTool(description, input, async ({ command, timeout_seconds }) => {
    const shown = new BoundedText(outputs.limit);
    const log = new Log(outputs);
    const end = await runShell({
      command,
      cwd: checkout,
      env,
      timeoutSeconds: timeout_seconds,
      onOutput(printed) {
        // `read_file` and `search` would take a file with a NUL in it for binary.
        const text = stripVTControlCharacters(printed).replaceAll("\0", "␀");
        shown.add(text);
        log.add(text);
      },
    });
    ran?.(command, end.exitCode);
    const isCut = log.characters > outputs.limit;
    const notes = describeRest(end, isCut, log);
    if (!isCut && !end.isOpen) log.remove();
    const parts = [shown.toString().trimEnd(), ...notes, `[The command ${describeExit(end)}.]`];
    return parts.filter((part) => part !== "").join("\n");
  });
}

/** Whether a reply of the shell tells of a command that failed. */
export function isFailedCommand(reply: string): boolean {
  return /^\[The command (?!exited with code 0\.)/.test(reply.slice(reply.lastIndexOf("\n") + 1));
}

function describeRest(end: CommandEnd, isCut: boolean, { path, isFull }: Log): string[] {
  const notes = [
    isCut && path && `[The ${isFull ? "start of the" : "whole"} output is in ${path}]`,
    end.group && `[It left something running. To stop that: kill -- -${end.group}]`,
    end.isOpen && path && `[Further output goes to ${path}]`,
    end.timedOut && "[Give it a larger timeout_seconds or, if it never ends, start it with `&`.]",
  ];
  return notes.filter((note) => typeof note === "string");
}

/** A command's output in a file. A full disk must not stop the command that would free it. */
class Log {
  path: string | undefined;
  characters = 0;
  private bytes = 0;

  constructor(outputs: OutputFiles) {
    this.attempt(() => {
      this.path = outputs.keep("");
    });
  }

  get isFull(): boolean {
    return this.bytes > MAX_LOG_BYTES;
  }

  add(text: string): void {
    const { path } = this;
    this.characters += text.length;
    if (path === undefined || this.isFull) return;
    this.bytes += Buffer.byteLength(text);
    this.attempt(() => appendFileSync(path, this.isFull ? LOG_IS_FULL : text));
  }

  remove(): void {
    if (this.path !== undefined) rmSync(this.path, { force: true });
  }

  private attempt(write: () => void): void {
    try {
      write();
    } catch {
      this.path = undefined;
    }
  }
}
