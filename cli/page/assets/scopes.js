// Scopes, matched as the engine matches them. A browser test holds the two together.

/** @typedef {[excludes: boolean, folder: string, wildcards: string]} Entry */

/** @type {(path: string, folder: string) => boolean} */
export const isWithin = (path, folder) => folder === "" || `${path}/`.startsWith(`${folder}/`);

/** @type {(glob: string) => string[]} */
function expandBraces(glob) {
  const [, before, options, after] = /^(.*)\{([^{}]*)\}(.*)$/.exec(glob) ?? [];
  if (options === undefined) return [glob];
  return [
    ...new Set(options.split(",").flatMap((option) => expandBraces(before + option + after))),
  ];
}

/** @type {(name: string) => string} A regular expression for a glob that has no slash. */
function namePattern(name) {
  const tokens = /([?*+@!])\(([^)]*)\)|\[([!^]?)([^\]]+)\]|\*+|[^\w]/gu;
  return name.replace(tokens, (token, repeat, options, negation, members, offset) => {
    if (repeat) {
      const group = `(?:${options.split("|").map(namePattern).join("|")})`;
      if (repeat !== "!") return group + repeat.replace("@", "");
      return `(?!${group}${namePattern(name.slice(offset + token.length))}/)[^/]*`;
    }
    if (members)
      return `(?:[${negation && "^/"}${members.replace(/[\\[]/g, "\\$&")}]|${escaped(token)})`;
    if (token.startsWith("*")) return "[^/]*";
    return token === "?" ? "[^/]" : escaped(token);
  });
}

/** @type {(text: string) => string} */
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** @type {(wildcards: string, below: string) => boolean} As in the engine, they skip dot files. */
function matches(wildcards, below) {
  return expandBraces(wildcards).some((glob) => {
    const names = glob.split("/").map((name, position, all) => {
      if (name === "") return ".+";
      if (name === "**") return `(?:[^./][^/]*/)${position + 1 < all.length ? "*" : "+"}`;
      return `${name.startsWith(".") ? "" : "(?!\\.)"}${namePattern(name)}/`;
    });
    try {
      return new RegExp(`^${names.join("")}$`, "u").test(`${below}/`);
    } catch {
      return false; // A class such as [z-a] matches nothing.
    }
  });
}

/** @type {(path: string) => number} */
const depth = (path) => path.split("/").filter(Boolean).length;

/** @type {(entry: Entry, path: string) => number} Larger if more specific, and -1 for no match. */
function fit([, folder, wildcards], path) {
  if (!isWithin(path, folder)) return -1;
  const below = path.slice(folder.length).replace(/^\//, "");
  const literal = wildcards.replace(/\/$/, "");
  if (below === literal) return Number.MAX_SAFE_INTEGER;
  if (isWithin(below, literal)) return 2 * (depth(folder) + depth(literal)) + 1;
  return matches(wildcards, below) ? 2 * depth(folder) : -1;
}

/** @type {(scope: Entry[], path: string) => number} */
export function specificity(scope, path) {
  const best = (excluding = false) =>
    Math.max(-1, ...scope.map((entry) => (entry[0] === excluding ? fit(entry, path) : -1)));
  return best(true) < 0 ? best() : -1;
}

/** @type {(scope: Entry[], path: string) => boolean} */
export const covers = (scope, path) => specificity(scope, path) >= 0;

/** @type {(scope: Entry[], folder: string, files: string[]) => boolean} `files` are those in it. */
export function reachesInto(scope, folder, files) {
  const roots = scope.filter(([excludes]) => !excludes).map(([, root]) => root);
  if (roots.some((root) => isWithin(root, folder))) return true;
  return roots.some((root) => isWithin(folder, root)) && files.some((file) => covers(scope, file));
}

/** @typedef {[symbols: string[], lines: [first: number, last: number][]]} Part Of one file. */

/** @type {(part: Part, place: string) => boolean} `place` is `:LINE`, `#NAME` or nothing. */
export function meets([symbols, lines], place) {
  const asked = place.slice(1);
  if (place.startsWith(":")) return lines.some(([from, to]) => from <= +asked && +asked <= to);
  const names = asked ? asked.split(/\.|::/) : [];
  /** @type {(level: string, at: number) => boolean} */
  const fits = (level, at) =>
    at >= names.length ||
    new RegExp(`^${level.split("*").map(escaped).join(".*")}$`).test(names[at]);
  return symbols.some((symbol) => symbol.split(".").every(fits));
}
