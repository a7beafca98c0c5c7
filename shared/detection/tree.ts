/** The committed files of a repository. A runner's checkout will have no others. */
export interface Tree {
  paths: string[];
  /** The text of a file, or "" if there is none. */
  read(path: string): Promise<string>;
}

export function has(tree: Tree, ...paths: string[]): boolean {
  return paths.some((path) => tree.paths.includes(path));
}

/** Whether a file or a folder of that name is committed. */
export function exists(tree: Tree, path: string): boolean {
  const name = path.replace(/^\.\/|\/$/g, "");
  return name === "." || tree.paths.some((one) => one === name || one.startsWith(`${name}/`));
}

/** A folder, as if it were the root. The root itself is ".". */
export function subtree(tree: Tree, folder: string): Tree {
  if (folder === ".") return tree;
  const prefix = `${folder}/`;
  return {
    paths: tree.paths.flatMap((path) => (path.startsWith(prefix) ? path.slice(prefix.length) : [])),
    read: (path) => tree.read(prefix + path),
  };
}

/** Reads each file once, since a read can be a request, and drops a BOM and carriage returns. */
export function asPlainText(tree: Tree): Tree {
  const texts = new Map<string, Promise<string>>();
  const plain = (text: string): string => text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  return {
    paths: tree.paths,
    read(path) {
      const text = texts.get(path) ?? tree.read(path).then(plain);
      texts.set(path, text);
      return text;
    },
  };
}
