// The page reads in full without this script. It adds the search, and the reload for `trail watch`.

const RESULTS_SHOWN = 20;
const POLL_MS = 1000;

/**
 * A scope entry, and a record, as the search sees them.
 * @typedef {[excludes: boolean, folder: string, wildcards: string]} Entry
 * @typedef {{ element: HTMLElement, status: string, scope: Entry[], words: string }} Item
 */

/** @type {(text: string) => string} */
const tidy = (text) => text.replace(/^(\.\/)+|\/+$/g, "").replace(/^\.$/, "");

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
function covers(scope, path) {
  const matching = scope.filter((entry) => matches(entry, path));
  return matching.length > 0 && !matching.some(([excludes]) => excludes);
}

/** @type {(scope: Entry[], path: string) => boolean} */
const reachesInto = (scope, path) =>
  scope.some(([excludes, folder]) => !excludes && isWithin(folder, path));

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function create(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @type {(item: Item) => HTMLElement} */
function resultRow({ element }) {
  /** @type {(selector: string) => string} */
  const text = (selector) => element.querySelector(selector)?.textContent ?? "";
  const link = Object.assign(create("a", "", text(".title")), { href: `#${element.id}` });
  const facts = [...element.querySelectorAll("summary .meta > *")].map((fact) =>
    fact.cloneNode(true),
  );
  const meta = create("p", "meta", create("strong", "", text(".state")), ...facts);
  return create("li", "", create("p", "title", link), meta);
}

/** @type {(title: string, items: Item[]) => HTMLElement} */
function resultGroup(title, items) {
  const heading = create("h3", "", `${title} `, create("span", "count", String(items.length)));
  const rows = create("ul", "rows", ...items.slice(0, RESULTS_SHOWN).map(resultRow));
  const group = create("div", "", heading, rows);
  if (items.length > RESULTS_SHOWN) {
    const more = create(
      "details",
      "more",
      create("summary", "", `${items.length - RESULTS_SHOWN} more`),
    );
    const fill = () =>
      more.append(create("ul", "rows", ...items.slice(RESULTS_SHOWN).map(resultRow)));
    more.addEventListener("toggle", fill, { once: true });
    group.append(more);
  }
  return group;
}

/** @type {(items: Item[], query: string) => { summary: string, groups: HTMLElement[] }} */
function search(items, query) {
  const path = tidy(query.replaceAll("\\", "/").replace(/^\/+/, ""));
  const words = query.toLowerCase().split(/\s+/);
  const rest = new Set(items);
  /** @type {(test: (item: Item) => boolean) => Item[]} */
  const take = (test) => [...rest].filter((item) => test(item) && rest.delete(item));
  const governing = take((item) => item.status === "active" && covers(item.scope, path));
  /** @type {[string, Item[]][]} */
  const groups = [
    ["Governs it", governing],
    [
      "Governs files inside it",
      take((item) => item.status === "active" && reachesInto(item.scope, path)),
    ],
    ["Covers it, but does not bind", take((item) => covers(item.scope, path))],
    ["Mentions it", take((item) => words.every((word) => item.words.includes(word)))],
  ];
  const found =
    governing.length === 1 ? "1 decision governs" : `${governing.length} decisions govern`;
  const none = document.querySelector(".gap")
    ? "Cannot tell what governs"
    : "No decision in force governs";
  const isFlagged = [...document.querySelectorAll(".paths li")].some(
    (li) => li.textContent === path,
  );
  const answer = `${governing.length ? found : none} ${query}${isFlagged ? ", which is flagged" : ""}`;
  const isProse = !governing.length && !/[./]/.test(query) && rest.size < items.length;
  return {
    summary: isProse ? `${items.length - rest.size} found` : answer,
    groups: groups.filter(([, members]) => members.length).map((group) => resultGroup(...group)),
  };
}

/** @type {(input: HTMLInputElement) => void} */
function offerSearch(input) {
  const items = [...document.querySelectorAll("details")].flatMap((element) => {
    const { status, scope } = element.dataset;
    const words = status && scope && element.parentElement?.textContent?.toLowerCase();
    return words ? [{ element, status, scope: JSON.parse(scope), words }] : [];
  });
  input.addEventListener("input", () => {
    const query = input.value.trim();
    const { summary, groups } = query ? search(items, query) : { summary: "", groups: [] };
    document.getElementById("found-count")?.replaceChildren(summary);
    document.getElementById("found")?.replaceChildren(...groups);
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
  });
  input.closest("search")?.removeAttribute("hidden");
}

/** @type {(id: string) => void} Unfolds a record and whatever hides it. */
function unfold(id) {
  let fold = document.getElementById(id)?.closest("details");
  for (; fold; fold = fold.parentElement?.closest("details")) fold.open = true;
}

/** @type {(hash: string) => void} */
function goTo(hash) {
  unfold(hash.slice(1));
  document.getElementById(hash.slice(1))?.querySelector("summary")?.focus();
}

/** @type {(stamp: string, beacon: string, input: HTMLInputElement | null) => void} */
function reloadWhenRebuilt(stamp, beacon, input) {
  history.state?.open.forEach(unfold);
  if (input && history.state?.query) {
    input.value = history.state.query;
    input.dispatchEvent(new Event("input"));
  }
  addEventListener("built", (event) => {
    if (!(event instanceof CustomEvent) || event.detail === stamp) return;
    const open = [...document.querySelectorAll("details[id][open]")].map((fold) => fold.id);
    history.replaceState({ open, query: input?.value }, "");
    location.reload();
  });
  // A page on disk may not fetch, but it may load a script that lies beside it.
  setInterval(() => {
    const script = Object.assign(document.createElement("script"), {
      src: `${beacon}?${Date.now()}`,
    });
    script.onload = script.onerror = () => script.remove();
    document.head.append(script);
  }, POLL_MS);
}

const input = document.querySelector("input");
const { stamp, beacon } = document.body.dataset;
if (input) offerSearch(input);
if (stamp && beacon) reloadWhenRebuilt(stamp, beacon, input);
addEventListener("click", ({ target }) => {
  if (target instanceof HTMLAnchorElement) unfold(target.hash.slice(1));
});
addEventListener("hashchange", () => goTo(location.hash));
goTo(location.hash);
