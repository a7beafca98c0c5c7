import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Client } from "../shared/protocol/client.ts";
import { fileNameOf } from "../shared/protocol/pictures.ts";
import type { TaskDetails } from "./render/task.ts";
import type { Session } from "./session.ts";

export async function savePictures(
  { cwd, output }: Session,
  api: Client,
  { id, goal, attachments, screenshots, messages }: TaskDetails,
  folder: string,
): Promise<void> {
  const pictures = [...attachments, ...screenshots, ...messages.flatMap((one) => one.attachments)];
  if (pictures.length === 0) return output.notice(`${id} has no pictures.`);
  await mkdir(resolve(cwd, folder), { recursive: true });
  for (const [at, picture] of pictures.entries()) {
    const { data } = await api.getPicture({ params: { goal, picture: picture.id } });
    const path = join(folder, `${id}-${fileNameOf(picture, at)}`);
    await writeFile(resolve(cwd, path), data, "base64");
    output.notice(`Saved ${path}`);
  }
}
