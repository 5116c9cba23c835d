// From what a person types to the paths that they may mean.

/** @typedef {{ name: string, files: Set<string>, folders: Set<string> }} Tree */

/** @type {(name: string, listing: Record<string, string[]>) => Tree} */
export function treeOf(name, listing) {
  const tree = { name, files: new Set(), folders: new Set([""]) };
  for (const [folder, names] of Object.entries(listing)) {
    for (const file of names) tree.files.add(folder ? `${folder}/${file}` : file);
    const steps = folder.split("/");
    for (const depth of steps.keys()) tree.folders.add(steps.slice(0, depth + 1).join("/"));
  }
  return tree;
}

/** @type {(tree: Tree, path: string) => boolean} */
export const isKnown = (tree, path) => tree.files.has(path) || tree.folders.has(path);

/**
 * The page does not know where the reader's clone is, so an absolute path is placed by its end.
 * @type {(tree: Tree, steps: string[]) => string | undefined}
 */
function placed(tree, steps) {
  const starts = [...steps.keys(), steps.length];
  /** @type {(from: number, to?: number) => string} */
  const part = (from, to) => steps.slice(from, to).join("/");
  /** @type {((at: number) => boolean)[]} */
  const tests = [
    (at) => at === 0 && isKnown(tree, part(0)),
    (at) => steps[at - 1] === tree.name && isKnown(tree, part(at)),
    (at) => at < steps.length - 1 && tree.folders.has(part(at, -1)),
    (at) => steps[at - 1] === tree.name,
    (at) => at < steps.length - 1 && tree.folders.has(steps[at]),
    (at) => tree.files.has(part(at)) || steps.length === 1,
  ];
  const start = tests.map((test) => starts.find(test)).find((at) => at !== undefined);
  return start === undefined ? undefined : part(start);
}

/** @type {(tree: Tree, typed: string) => [file: string, place: string]} `:LINE` or `#NAME`. */
export function splitPlace(tree, typed) {
  const place = /^(.+?)(?:(:\d+)(?::\d+)?|(#[^\s/#()]+)(?:\(\))?)$/;
  const [, file = "", line, name] = (isKnown(tree, typed) ? null : place.exec(typed)) ?? [];
  return tree.files.has(file) || /\.\w+$/.test(file) ? [file, line ?? name] : [typed, ""];
}

/**
 * The paths meant: none for a path elsewhere, and `undefined` for words.
 * @type {(tree: Tree, typed: string) => string[] | undefined}
 */
export function pathsMeant(tree, typed) {
  if (isKnown(tree, typed)) return [typed];
  if (/^https?:/.test(typed)) return undefined;
  const slashed = typed.replace(/^file:\/\//, "").replaceAll("\\", "/");
  /** @type {string[]} */
  const steps = [];
  for (const step of slashed.split("/")) {
    if (step === "..") steps.pop();
    else if (step && step !== ".") steps.push(step);
  }
  if (/^([/~]|[a-z]:\/|\.\.\/)/i.test(slashed)) {
    const path = placed(tree, steps);
    return path === undefined ? [] : [path];
  }
  const path = steps.join("/");
  if (isKnown(tree, path)) return [path];
  const hasSlash = slashed.includes("/");
  const all = [...tree.files, ...(hasSlash ? tree.folders : [])];
  const end = `/${path.toLowerCase()}`;
  const named = all.filter((one) => `/${one.toLowerCase()}`.endsWith(end));
  if (named.length) return named;
  const isInFolder = steps.length > 1 && tree.folders.has(steps[0]);
  return isInFolder || (!/\s/.test(path) && (hasSlash || /\.\w+$/.test(path))) ? [path] : undefined;
}
