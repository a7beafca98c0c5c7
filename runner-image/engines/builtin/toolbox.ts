import { dirname, join } from "node:path";
import type { Brief } from "../../../shared/protocol/brief.ts";
import { clipMiddle } from "../../../shared/protocol/text.ts";
import type { Environment } from "../../process/environment.ts";
import type { Workspace } from "./confine.ts";
import { editTool, readTool, writeTool } from "./file-tools.ts";
import { OutputFiles } from "./output-files.ts";
import { listTool, searchTool } from "./search-tools.ts";
import { type Shell, shellTool } from "./shell-tools.ts";
import type { Tool } from "./tool.ts";

const MAX_OUTPUT_CHARACTERS = 30_000;

export function createTools(
  { access, limits }: Pick<Brief, "access" | "limits">,
  checkout: string,
  environment: Environment,
  ran?: Shell["ran"],
  others: Record<string, Tool> = {},
): Record<string, Tool> {
  // One reply fills at most about an eighth of a small context.
  const outputLimit = Math.min(MAX_OUTPUT_CHARACTERS, Math.floor(limits.contextTokens / 2));
  // The repository's commands have no use for the model's token, and might print it.
  const env = Object.fromEntries(
    Object.entries(environment).filter(([name]) => !name.startsWith("DOWNBEAT_")),
  );
  // A brief names the folder as the volume has it, and a sandbox may mount it at a shorter path too.
  const inVolume = join(dirname(checkout), "tmp");
  const workspace: Workspace = { checkout, temporary: [env.TMPDIR ?? inVolume, inVolume] };
  const outputs = new OutputFiles(workspace.temporary[0], outputLimit);
  return {
    read_file: readTool(workspace, outputLimit),
    list_files: listTool(workspace, outputs),
    search: searchTool(workspace, outputs),
    shell: shellTool({ checkout, env, outputs, ran }),
    ...(access === "write" && { edit_file: editTool(workspace), write_file: writeTool(workspace) }),
    ...Object.fromEntries(
      Object.entries(others).map(([name, one]) => [name, fitted(one, outputs)]),
    ),
  };
}

/** Another maker's tool knows nothing of the room that a reply has. */
function fitted(tool: Tool, outputs: OutputFiles): Tool {
  return {
    ...tool,
    async call(input) {
      const reply = await tool.call(input);
      if (reply.text.length <= outputs.limit) return reply;
      const note = `[The whole reply is in ${outputs.keep(reply.text)}]`;
      return { ...reply, text: `${clipMiddle(reply.text, outputs.limit)}\n${note}` };
    },
  };
}
