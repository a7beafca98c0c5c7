import {
  type CallToolResult,
  type Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  type Tool,
} from "@modelcontextprotocol/client";
import type { GrantedServer } from "../../shared/protocol/mcp.ts";
import { clip, describeError } from "../../shared/protocol/text.ts";
import type { Connect } from "./connect.ts";
import { toolNames } from "./names.ts";
import { failure, type Reply, toReply } from "./reply.ts";
import { inTime, Late, NEVER } from "./time-limit.ts";

const SHOWN_CHARACTERS = 500;
const SESSION_EXPIRED = 404;

export interface ServerParts {
  spec: GrantedServer;
  /** What agents call it. */
  alias: string;
  connect: Connect;
  redact(text: string): string;
  /** What a command printed before it ended, if it has. */
  lastWords?(): string;
}

/** The supervisor's connection to one server. Only its allowed tools can be reached through it. */
export class ToolServer {
  readonly spec: GrantedServer;
  readonly alias: string;
  instructions: string | undefined;
  /** Why its last call did not get through. */
  outage: string | undefined;
  private readonly parts: ServerParts;
  private allowed = new Map<string | undefined, Tool>();
  private client: Promise<Client> | undefined;

  constructor(parts: ServerParts) {
    this.parts = parts;
    this.spec = parts.spec;
    this.alias = parts.alias;
  }

  /** Throws, with the server's name and the cause, unless it has every tool that is allowed. */
  async start(): Promise<void> {
    const offered = await inTime(this.spec.timeoutSeconds, async (signal) => {
      const client = await this.connected(signal);
      this.instructions = this.parts.redact(client.getInstructions() ?? "") || undefined;
      return (await client.listTools(undefined, { signal, timeout: NEVER })).tools;
    }).catch((error: unknown) => Promise.reject(new Error(this.explain(error))));
    const { name, tools: patterns = ["*"] } = this.spec;
    if (offered.length === 0)
      throw new Error(`The MCP server "${name}" has no tools, and agents use nothing else of it.`);
    const unknown = patterns.find((one) => !offered.some((tool) => matches(one, tool.name)));
    if (unknown !== undefined) {
      const has = clip(offered.map((tool) => tool.name).join(", "), 2 * SHOWN_CHARACTERS);
      throw new Error(`The MCP server "${name}" has no tool "${unknown}". It has: ${has}.`);
    }
    const tools = offered.filter((tool) => patterns.some((one) => matches(one, tool.name)));
    const aliases = toolNames(
      this.alias,
      tools.map((tool) => tool.name),
    );
    // Without its output schema, a server has the supervisor compile nothing.
    this.allowed = new Map(
      tools.map(({ name, description, inputSchema }, at) => [
        aliases[at],
        { name, description, inputSchema },
      ]),
    );
  }

  get tools(): Tool[] {
    const masked = (_: string, value: unknown): unknown =>
      typeof value === "string" ? this.parts.redact(value) : value;
    return [...this.allowed].map(([name = "", { description = "", inputSchema }]) => ({
      ...(JSON.parse(JSON.stringify({ description, inputSchema }), masked) as Tool),
      name,
    }));
  }

  /** Never throws: a failure is a reply, which the model can act on. */
  async call(alias: string, input?: Record<string, unknown>): Promise<Reply> {
    const tool = this.allowed.get(alias);
    if (tool === undefined) return failure(`There is no tool "${alias}" that you may call.`);
    const send = (): Promise<CallToolResult> =>
      inTime(this.spec.timeoutSeconds, async (signal) => {
        const options = { signal, timeout: NEVER, toolDefinition: tool };
        const client = await this.connected(signal);
        return await client.callTool({ name: tool.name, arguments: input }, options);
      });
    try {
      const result = await send().catch(async (error: unknown) => {
        if (!(error instanceof SdkHttpError && error.status === SESSION_EXPIRED)) throw error;
        await this.close();
        return await send();
      });
      this.outage = undefined;
      return toReply(result, this.parts.redact);
    } catch (error) {
      if (error instanceof ProtocolError) return failure(this.parts.redact(error.message));
      if (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult)
        return failure("The tool was called, but its reply is not valid MCP.");
      const reason = this.explain(error);
      // One slow call does not show that the server is down, and it may have state to lose.
      if (error instanceof Late) return failure(reason);
      this.outage = reason;
      await this.close();
      return failure(reason);
    }
  }

  /** A later call connects again. */
  async close(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    await client?.then((one) => one.close()).catch(() => undefined);
  }

  private connected(signal: AbortSignal): Promise<Client> {
    this.client ??= this.parts.connect(signal);
    return this.client;
  }

  private explain(error: unknown): string {
    const { spec, parts } = this;
    const subject = `The MCP server "${spec.name}"${"url" in spec ? ` at ${new URL(spec.url).host}` : ""}`;
    if (error instanceof Late) return `${subject} ${error.message}.`;
    const status = error instanceof SdkHttpError ? error.status : undefined;
    if (status === 401 || status === 403)
      return `${subject} refused the call (${status}). Check the credential in its \`headers\`.`;
    const cause = clip(parts.redact(describeError(error)), SHOWN_CHARACTERS);
    return `${subject} is down: ${parts.lastWords?.() || `${status ?? ""} ${cause}`.trim()}`;
  }
}

function matches(pattern: string, name: string): boolean {
  const pieces = pattern.split("*").map((piece) => piece.replace(/\W/g, "\\$&"));
  return new RegExp(`^${pieces.join(".*")}$`).test(name);
}
