/** A change from `base`. An edit is a new text, null to delete, or `{ from, text }`. */
export function changeOf(base, edits, commands = ["npm test"]) {
  const head = { ...base };
  const files = Object.entries(edits).map(([path, edit]) => {
    const from = edit?.from;
    const before = base[from ?? path];
    const after = from === undefined ? (edit ?? undefined) : (edit.text ?? before);
    delete head[from ?? path];
    if (after !== undefined) head[path] = after;
    return { path, from, before, after };
  });
  return { files, commands, base: treeOf(base), head: treeOf(head), headFiles: head };
}

export function treeOf(files) {
  return { paths: Object.keys(files), read: async (path) => files[path] ?? "" };
}

/** The head's files once `restore` is applied. */
export function restored(base, change, restore) {
  const files = { ...change.headFiles };
  for (const { path, to, text } of restore) {
    if (to === "nothing") delete files[path];
    else files[path] = to === "base" ? base[path] : text;
  }
  return files;
}

/** An edit of one file of `base`. It throws if the text to replace is not there. */
export function editing(base, path) {
  return (...pairs) => {
    let text = base[path];
    for (let index = 0; index < pairs.length; index += 2) {
      const next = text.replace(pairs[index], () => pairs[index + 1]);
      if (next === text) throw new Error(`${path} has no ${pairs[index]}`);
      text = next;
    }
    return { [path]: text };
  };
}
