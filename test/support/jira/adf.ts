// Documents as Jira takes them, and as its webhooks write them.

const INLINE = ["text", "hardBreak", "mention", "inlineCard", "emoji"];
const LISTS = ["bulletList", "orderedList"];
const BLOCKS = ["paragraph", "codeBlock", "mediaSingle", ...LISTS];
const CHILDREN = {
  doc: [...BLOCKS, "blockquote", "heading", "table", "rule"],
  paragraph: INLINE,
  heading: INLINE,
  blockquote: BLOCKS,
  codeBlock: ["text"],
  bulletList: ["listItem"],
  orderedList: ["listItem"],
  listItem: BLOCKS,
  mediaSingle: ["media"],
  table: ["tableRow"],
  tableRow: ["tableHeader", "tableCell"],
  tableHeader: BLOCKS,
  tableCell: BLOCKS,
};
const MAY_BE_EMPTY = ["doc", "paragraph", "heading", "codeBlock"];

export function isDocument(node) {
  return node?.type === "doc" && node.version === 1 && isSound(node);
}

function isSound({ type, text, marks = [], content = [] }) {
  const kinds = marks.map((mark) => mark.type);
  if (kinds.includes("code") && kinds.some((kind) => !["code", "link"].includes(kind)))
    return false;
  if (type === "text") return typeof text === "string" && text !== "";
  if (!(type in CHILDREN)) return true;
  if (content.length === 0) return MAY_BE_EMPTY.includes(type);
  return content.every((child) => CHILDREN[type].includes(child.type) && isSound(child));
}

export const node = (type, content, attrs) => ({ type, content, attrs });
export const words = (text, ...marks) => ({ type: "text", text, marks });
export const doc = (...content) => ({ type: "doc", version: 1, content });
export const paragraph = (...parts) =>
  node(
    "paragraph",
    parts.map((part) => (typeof part === "string" ? words(part) : part)),
  );

/** What the editor makes of a plain text. `@alice`, `@bob` and `@downbeat` become mentions. */
export function typed(text) {
  const mention = (id) => node("mention", undefined, { id, text: `@${id}` });
  const runsOf = (line) =>
    line.split(/@(alice|bob|downbeat)\b/).flatMap((run, at) => (at % 2 ? mention(run) : run || []));
  const linesOf = (part) =>
    part.split("\n").flatMap((line) => [{ type: "hardBreak" }, ...runsOf(line)]);
  return doc(...text.split("\n\n").map((part) => paragraph(...linesOf(part).slice(1))));
}

export function toWiki({ type, text, marks = [], attrs, content = [] }) {
  const inner = (between = "") => content.map(toWiki).join(between);
  if (type === "text") return marks.reduce(marked, text.replace(/[{}[\]*_|!]/g, "\\$&"));
  if (type === "hardBreak") return "\n";
  if (type === "mention") return `[~accountid:${attrs.id}]`;
  if (type === "media") return `!${attrs.alt}|width=200,height=100!`;
  if (type === "codeBlock") return `{noformat}${content.map((one) => one.text).join("")}{noformat}`;
  if (type === "blockquote") return `{quote}${inner("\n\n")}{quote}`;
  if (type === "listItem") return `* ${inner("\n")}`;
  if (type === "tableRow") return `|${inner("|")}|`;
  return inner({ doc: "\n\n", table: "\n", bulletList: "\n" }[type]);
}

function marked(text, { type, attrs }) {
  return (
    { strong: `*${text}*`, code: `{{${text}}}`, link: `[${text}|${attrs?.href}]` }[type] ?? text
  );
}

/** What a reader sees. */
export function toText({ type, text, content = [] }) {
  if (type === "hardBreak") return "\n";
  return text ?? content.map(toText).join(type === "paragraph" ? "" : "\n");
}
