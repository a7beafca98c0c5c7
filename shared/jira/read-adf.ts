import * as z from "zod";
import { fenced, quoted } from "./blocks.ts";

/** Deeper than any editor nests. */
const MAX_DEPTH = 40;

const Attributes = z.record(z.string(), z.unknown()).default({});
const Node = z.object({
  type: z.string(),
  text: z.string().optional(),
  attrs: Attributes,
  marks: z.array(z.object({ type: z.string(), attrs: Attributes })).default([]),
  content: z.array(z.unknown()).default([]),
});
type Node = z.infer<typeof Node>;

const asLine = (parts: string[]): string => parts.join("");
const asBlocks = (parts: string[]): string => parts.filter(Boolean).join("\n\n");

/** A kind that is not here gives its text, its address or its content. */
const WRITERS = new Map<string, (parts: string[], attrs: Node["attrs"]) => string>(
  Object.entries({
    paragraph: asLine,
    decisionItem: asLine,
    hardBreak: () => "\n",
    rule: () => "---",
    heading: (parts) => `### ${asLine(parts)}`,
    blockquote: (parts) => quoted(asBlocks(parts)),
    codeBlock: (parts, { language }) => fenced(asLine(parts), textOf(language)),
    bulletList: (items) => listed(items, () => "- "),
    orderedList: (items) => listed(items, (at) => `${at + 1}. `),
    taskList: (items) => listed(items, () => "- "),
    taskItem: (parts, { state }) => `[${state === "DONE" ? "x" : " "}] ${asLine(parts)}`,
    table: (rows) => rows.join("\n"),
    tableRow: (cells) => `| ${cells.map((cell) => cell.replaceAll("\n", " ")).join(" | ")} |`,
    media: (_, { alt }) => `(attached: ${textOf(alt) || "a file"})`,
    date: (_, { timestamp }) => new Date(Number(timestamp)).toJSON()?.slice(0, 10) ?? "",
  }),
);

/** A document in Atlassian's format, as Markdown for an agent. */
export function adfToMarkdown(document: unknown, depth = 0): string {
  const node = Node.safeParse(document).data;
  if (node === undefined || depth > MAX_DEPTH) return "";
  const { type, text, attrs, marks, content } = node;
  if (text !== undefined) return marks.reduce(withMark, text);
  const parts = content.map((child) => adfToMarkdown(child, depth + 1));
  const own = textOf(attrs.text ?? attrs.url ?? attrs.title ?? attrs.shortName);
  return WRITERS.get(type)?.(parts, attrs) ?? asBlocks([own, ...parts]);
}

/** Its texts, mentions and the like, in order. A quotation is one, since it has another's words. */
export function leavesOf(document: unknown, depth = 0): Node[] {
  const node = Node.safeParse(document).data;
  if (node === undefined || depth > MAX_DEPTH || node.type === "hardBreak") return [];
  const isLeaf =
    node.type === "blockquote" || (node.content.length === 0 && node.type !== "paragraph");
  return isLeaf ? [node] : node.content.flatMap((child) => leavesOf(child, depth + 1));
}

function withMark(text: string, { type, attrs }: Node["marks"][number]): string {
  if (type === "link") return attrs.href === text ? text : `[${text}](${textOf(attrs.href)})`;
  if (type === "code") return `\`${text}\``;
  if (type === "strong") return `**${text}**`;
  return type === "strike" ? `~~${text}~~` : text;
}

function listed(items: string[], bulletOf: (at: number) => string): string {
  const itemOf = (item: string, at: number): string => {
    const bullet = bulletOf(at);
    return bullet + item.replace(/\n(?=.)/g, `\n${" ".repeat(bullet.length)}`);
  };
  return items.map(itemOf).join("\n");
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}
