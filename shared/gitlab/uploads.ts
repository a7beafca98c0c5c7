import { defaultOptionsHandler } from "@gitbeaker/requester-utils";
import { downloadPicture } from "../connector/fetch.ts";
import type { PictureLink } from "../kernel/core/tracker.ts";
import { clip } from "../protocol/text.ts";
import type { Project } from "./project.ts";
import { GITLAB } from "./settings.ts";

const IMAGE = /!\[([^\]\n]{0,500})\]\(<?([^\s)>]{1,2000})/g;
const UPLOAD = /\/uploads\/[\da-f]{32}\/[^/\\?#]+\.\w+$/;
/** GitLab embeds these as it does a picture. */
const RECORDING = /\.(mp4|m4v|mov|webm|ogv|mp3|oga|ogg|spx|wav)$/i;

/**
 * The images that were uploaded to this project. A token opens them only through the API. An image
 * from elsewhere is left out, since whoever runs its host could change it.
 */
export function uploadsIn(text: string, project: Project, home: string): PictureLink[] {
  const { id, path } = project;
  const places = ["", `/-/project/${id}`, `${home}/-/project/${id}`, `${home}/${path}`];
  return [...text.matchAll(IMAGE)].flatMap(([, alt = "", address = ""]) => {
    const upload = UPLOAD.exec(address);
    if (!upload || !places.includes(address.slice(0, upload.index)) || RECORDING.test(address))
      return [];
    return {
      name: clip(alt.trim(), 100) || "image",
      url: new URL(addressOf(project) + upload[0]).href,
    };
  });
}

export async function download(
  project: Project,
  { url }: PictureLink,
  signal: AbortSignal,
): Promise<Uint8Array> {
  if (!new URL(url).href.startsWith(new URL(`${addressOf(project)}/uploads/`).href))
    throw new Error("it is no upload of this project");
  const { headers } = await defaultOptionsHandler(project.api.projects);
  return await downloadPicture(GITLAB.title, url, { signal, headers });
}

function addressOf({ id, api }: Project): string {
  return `${api.projects.url}projects/${id}`;
}
