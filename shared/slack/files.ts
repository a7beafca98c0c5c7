import type { WebClient } from "@slack/web-api";
import { downloadPicture } from "../connector/fetch.ts";
import type { Tracker } from "../kernel/core/tracker.ts";
import { SLACK } from "../protocol/slack.ts";
import type { SlackAccess } from "./client.ts";
import { FILE_ID } from "./message.ts";

export function downloader(api: WebClient, access: SlackAccess): Tracker["download"] {
  return async (picture) => {
    const url = picture.url.startsWith(FILE_ID)
      ? await addressOf(api, picture.url.slice(FILE_ID.length))
      : picture.url;
    if (!isAtSlack(url, access.apiUrl)) throw new Error("it is not stored at Slack");
    const headers = { authorization: `Bearer ${access.token}` };
    return await downloadPicture(SLACK.title, url, { headers, signal: access.signal });
  };
}

async function addressOf(api: WebClient, id: string): Promise<string> {
  const { file } = await api.files.info({ file: id });
  if (file?.url_private && file.mimetype?.startsWith("image/")) return file.url_private;
  throw new Error("it is no picture, and other files are not read");
}

/** A file that was only linked to Slack has an address of somebody's choosing. */
export function isAtSlack(address: string, apiUrl: string): boolean {
  const [url, api] = [URL.parse(address), new URL(apiUrl)];
  const isSlacks = url?.host === api.host || url?.host === `files.${api.host}`;
  return isSlacks && url?.protocol === api.protocol && !url.pathname.startsWith(`${api.pathname}/`);
}
