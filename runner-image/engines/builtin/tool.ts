import * as z from "zod";
import { describeError } from "../../../shared/protocol/text.ts";
import { parseLeniently } from "../result.ts";

export interface ToolReply {
  text: string;
  isError: boolean;
  /** Shown to the model after the text. `data` is base64. */
  images?: { mediaType: string; data: string }[];
}

/** A tool never throws: its failure is a reply, which the model can act on. */
export interface Tool {
  description: string;
  /** The JSON Schema of its input. */
  schema: Record<string, unknown>;
  call(input: unknown): Promise<ToolReply>;
}

export function defineTool<Input>(
  description: string,
  input: z.ZodType<Input>,
  run: (input: Input) => Promise<string | Omit<ToolReply, "isError">>,
): Tool {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input", target: "draft-7" });
  return {
    description,
    schema,
    async call(raw) {
      const parsed = parseLeniently(input, raw);
      if ("problem" in parsed) return { text: `Invalid input: ${parsed.problem}`, isError: true };
      try {
        const reply = await run(parsed.value);
        return { ...(typeof reply === "string" ? { text: reply } : reply), isError: false };
      } catch (error) {
        return { text: describeError(error), isError: true };
      }
    },
  };
}
