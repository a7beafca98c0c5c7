/** What a pointer of Git LFS stands for. */
export interface LfsObject {
  oid: string;
  size: number;
}

/** The content that a mirror's commits only point at. `lfs/` has all that is behind this. */
export interface LargeFiles {
  /** Whether files hold their content, and are committed as pointers. Else they stay pointers. */
  readonly converts: boolean;
  /** Gets the content of a commit's files. Undefined if the commit has no use for Git LFS. */
  fetch(commit: string, only?: string[]): Promise<LfsContent | undefined>;
  /** Also puts it in place of the pointers that git has just written to `folder`. */
  fill(folder: string, commit: string, only?: string[]): Promise<LfsContent | undefined>;
  /** The file that has an object. Undefined if neither the mirror nor the host has one. */
  obtain(object: LfsObject): Promise<string | undefined>;
  /** Lets an object that has been vetted leave the runner, with the commits that have `blob`. */
  release(blob: string, object: LfsObject): Promise<void>;
  /** Gives the host all the content that it needs for these commits. */
  upload(commits: string[]): Promise<void>;
  /** The refs that a bundle of `commit` must have too, for the content that the host lacks. */
  pack(commit: string): Promise<string[]>;
  unpack(bundle: string): Promise<void>;
}

export interface LfsContent {
  /** The files that each stand for one object. */
  entries: { path: string; mode: string; id: string; oid: string }[];
  /** The store's file of each object, with both sides of a conflict. */
  objects: Map<string, string>;
}
