import type { Hub } from "./port.ts";

const OPENING = "<!-- downbeat:";

/** Each comment of ours starts with one, by which it is found if the reply to making it is lost. */
export function markerOf(kind: "status" | "reply", id: string): string {
  return `${OPENING}${kind}:${id} -->`;
}

export function isOurs(comment: string): boolean {
  return comment.startsWith(OPENING);
}

/** A stranger can copy a marker, and could then change the comment that we took for ours. */
export async function findOurs(
  hub: Hub,
  number: number,
  marker: string,
): Promise<number | undefined> {
  for (const { id, author, body } of await hub.comments(number)) {
    if (body.startsWith(marker) && (author === undefined || (await hub.canWrite(author))))
      return id;
  }
  return undefined;
}
