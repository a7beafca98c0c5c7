/** The calls that keep one comment of ours up to date. */
interface OwnComment {
  /** False if it is gone. */
  edit(id: string): Promise<boolean>;
  find(): Promise<string | undefined>;
  add(): Promise<string>;
}

/** Gives the comment's id. It looks before it adds, since the reply to an earlier `add` may be lost. */
export async function editOrAdd(known: string | undefined, comment: OwnComment): Promise<string> {
  if (known !== undefined && (await comment.edit(known))) return known;
  const found = await comment.find();
  return found !== undefined && (await comment.edit(found)) ? found : await comment.add();
}
