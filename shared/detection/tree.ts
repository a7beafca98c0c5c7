/** The committed files of a repository. A runner's checkout will have no others. */
export interface Tree {
  paths: string[];
  /** The text of a file, or "" if there is none. */
  read(path: string): Promise<string>;
}
