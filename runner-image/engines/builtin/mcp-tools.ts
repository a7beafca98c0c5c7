import {
  Client,
  type Tool as McpTool,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { describeError } from "../../../shared/protocol/text.ts";
import { VERSION } from "../../../shared/protocol/version.ts";
import { qualifiedName } from "../../mcp/names.ts";
import { NEVER } from "../../mcp/time-limit.ts";
import type { Engine } from "../engine.ts";
import { quoted, section } from "../markup.ts";
import type { Tool, ToolReply } from "./tool.ts";

/** Gives an engine the tools of the brief's servers, and adds their advice to its prompt. */
export function withMcpTools(engine: Engine): Engine {
  return async (context) => {
    const { brief } = context;
    const tools: Record<string, Tool> = {};
    const advice: string[] = [];
    const clients: Client[] = [];
    try {
      for (const [server, { url, headers }] of Object.entries(brief.mcpServers ?? {})) {
        const client = new Client({ name: "downbeat", version: VERSION });
        clients.push(client);
        const options = { requestInit: { headers } };
        await client.connect(new StreamableHTTPClientTransport(new URL(url), options));
        const said = client.getInstructions();
        if (said) advice.push(`### ${server}\n${quoted("advice")(said)}`);
        for (const one of (await client.listTools()).tools)
          tools[qualifiedName(server, one.name)] = toTool(client, one);
      }
      const more = section("What the MCP servers say of their tools", advice);
      const prompt = `${brief.prompt}\n\n${more}`.trimEnd();
      return await engine({ ...context, brief: { ...brief, prompt }, tools });
    } finally {
      await Promise.allSettled(clients.map((client) => client.close()));
    }
  };
}

function toTool(client: Client, { name, description = "", inputSchema }: McpTool): Tool {
  const { $schema: _, ...schema } = inputSchema;
  return {
    description,
    // OpenAI refuses an object that names no properties.
    schema: { properties: {}, ...schema },
    call: (input) => callTool(client, name, input),
  };
}

async function callTool(client: Client, name: string, input: unknown): Promise<ToolReply> {
  try {
    const request = { name, arguments: (input ?? {}) as Record<string, unknown> };
    const { content, isError = false } = await client.callTool(request, { timeout: NEVER });
    const text = content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
    const images = content.flatMap((part) =>
      part.type === "image" ? { mediaType: part.mimeType, data: part.data } : [],
    );
    return { text: text || "(no text)", isError, ...(images.length > 0 && { images }) };
  } catch (error) {
    return { text: describeError(error), isError: true };
  }
}
