import type { Brief } from "../../../shared/protocol/brief.ts";
import type { Environment } from "../../process/environment.ts";
import { editTool, readTool, writeTool } from "./file-tools.ts";
import { listTool, type Shell, searchTool, shellTool } from "./shell-tools.ts";
import type { Tool } from "./tool.ts";

const MAX_OUTPUT_CHARACTERS = 30_000;

export function createTools(
  { access, limits }: Pick<Brief, "access" | "limits">,
  checkout: string,
  environment: Environment,
  ran?: Shell["ran"],
): Record<string, Tool> {
  // One reply fills at most about an eighth of a small context.
  const outputLimit = Math.min(MAX_OUTPUT_CHARACTERS, Math.floor(limits.contextTokens / 2));
  // The repository's commands have no use for the model's token, and might print it.
  const env = Object.fromEntries(
    Object.entries(environment).filter(([name]) => !name.startsWith("DOWNBEAT_")),
  );
  const shell = { checkout, env, outputLimit, ran };
  return {
    read_file: readTool(checkout, outputLimit),
    list_files: listTool(shell),
    search: searchTool(shell),
    shell: shellTool(shell),
    ...(access === "write" && { edit_file: editTool(checkout), write_file: writeTool(checkout) }),
  };
}
