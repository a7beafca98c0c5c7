import { describeReaders, type MessageView } from "../../shared/protocol/message.ts";
import { describePicture } from "../../shared/protocol/pictures.ts";
import { type Colors, oneLine, plain } from "../output.ts";
import { titled } from "./table.ts";

export function renderMessages(messages: MessageView[], colors: Colors): string {
  return titled("Messages", messages.map((one) => renderMessage(one, colors)).join("\n\n"), colors);
}

function renderMessage(message: MessageView, colors: Colors): string {
  const { from, task, at, text, answers, became, attachments } = message;
  const heading = [
    `${oneLine(from)} to ${task}`,
    colors.dim(at),
    became && `became ${became}`,
    oneLine(describeReaders(message)),
  ];
  return [
    heading.filter(Boolean).join("  "),
    ...(answers === undefined ? [] : [colors.dim(`Asked: ${oneLine(answers)}`)]),
    plain(text),
    ...attachments.map((picture) => `Picture: ${oneLine(describePicture(picture))}`),
  ].join("\n");
}
