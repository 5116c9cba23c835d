// Scopes, matched as the engine matches them. A browser test holds the two together.

/** @typedef {[excludes: boolean, folder: string, wildcards: string]} Entry */

/** @type {(path: string, folder: string) => boolean} */
const isWithin = (path, folder) => folder === "" || `${path}/`.startsWith(`${folder}/`);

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

/** @type {(entry: Entry, path: string) => boolean} As in the engine, wildcards skip dot files. */
function matches([, folder, wildcards], path) {
  if (!isWithin(path, folder)) return false;
  const below = path.slice(folder.length).replace(/^\//, "");
  if (isWithin(below, wildcards.replace(/\/$/, ""))) return true;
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

/** @type {(scope: Entry[], path: string) => boolean} */
export function covers(scope, path) {
  const matching = scope.filter((entry) => matches(entry, path));
  return matching.length > 0 && !matching.some(([excludes]) => excludes);
}

/** @type {(scope: Entry[], path: string) => boolean} */
export const reachesInto = (scope, path) =>
  scope.some(([excludes, folder]) => !excludes && isWithin(folder, path));
