// The answer to what is typed: the rules of a path, or the records that hold some words.

import { isKnown, pathsMeant, splitPlace, treeOf } from "./paths.js";
import { covers, isWithin, meets, reachesInto, specificity } from "./scopes.js";
import { rank, words } from "./words.js";

const RESULTS_SHOWN = 20;
const PATHS_SHOWN = 8;

/**
 * A record or a rule file, as the search sees it.
 * @typedef {object} Item
 * @property {HTMLElement} element
 * @property {string} status
 * @property {number} position
 * @property {number} at
 * @property {import("./scopes.js").Entry[]} scope
 * @property {Map<string, import("./scopes.js").Part>} parts The files that it governs only in part.
 * @property {string[]} related The files that cite it, or that it names.
 */

/**
 * @typedef {{ summary: string, groups: HTMLElement[] }} Answer
 */

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function create(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @type {(root: ParentNode | null, selector: string) => HTMLElement[]} */
export const select = (root, selector) =>
  [...(root?.querySelectorAll(selector) ?? [])].filter((one) => one instanceof HTMLElement);

/** @type {(element: HTMLElement, selector: string) => Node[]} */
const copies = (element, selector) => select(element, selector).map((one) => one.cloneNode(true));

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(item: Item, ...more: Node[]) => HTMLElement} */
function resultRow({ element }, ...more) {
  /** @type {(selector: string) => string} */
  const text = (selector) => element.querySelector(selector)?.textContent ?? "";
  const link = Object.assign(create("a", "", text(".title")), { href: `#${element.id}` });
  const state = create("strong", "", text(".state"));
  const meta = create("p", "meta", state, ...copies(element, "summary .meta > *"));
  return create("li", "", create("p", "title", link), meta, ...copies(element, ".tie"), ...more);
}

/** @type {(title: string, items: Item[], row?: (item: Item) => HTMLElement) => HTMLElement[]} */
function resultGroup(title, items, row = resultRow) {
  if (!items.length) return [];
  /** @type {(some: Item[]) => HTMLElement} */
  const rows = (some) => create("ul", "rows", ...some.map((item) => row(item)));
  const heading = create("h3", "", `${title} `, create("span", "count", String(items.length)));
  const group = create("div", "", heading, rows(items.slice(0, RESULTS_SHOWN)));
  if (items.length > RESULTS_SHOWN) {
    const label = create("summary", "", `${items.length - RESULTS_SHOWN} more`);
    const more = create("details", "more", label);
    more.addEventListener("toggle", () => more.append(rows(items.slice(RESULTS_SHOWN))), {
      once: true,
    });
    group.append(more);
  }
  return [group];
}

/** @type {(flag: HTMLElement) => HTMLElement} */
function flagNote(flag) {
  const command = `${flag.closest("[data-now]")?.getAttribute("data-validate")} ${flag.dataset.word}`;
  const advice = " Fix and commit the file if it breaks the rule. If it holds: ";
  const mark = create("strong", "alert", "flagged");
  return create(
    "div",
    "step",
    mark,
    advice,
    create("code", "", command),
    ...copies(flag, ".lines"),
  );
}

/** @type {(items: Item[], tree: import("./paths.js").Tree, path: string, place: string) => Answer} */
function aboutPath(items, tree, path, place) {
  const flags = select(document, "[data-path]").filter((flag) => flag.dataset.path === path);
  /** @type {(item: Item) => HTMLElement[]} */
  const flagsOf = (item) => flags.filter((flag) => flag.closest(`[data-now="${item.element.id}"]`));
  /** @type {(item: Item) => HTMLElement} */
  const withFlags = (item) => resultRow(item, ...flagsOf(item).map(flagNote));
  const files = [...tree.files].filter((file) => isWithin(file, path));
  /** @type {(item: Item) => boolean} */
  const governs = ({ scope, parts }) => {
    const part = parts.get(path);
    return covers(scope, path) && (!part || meets(part, place));
  };
  /** @type {(item: Item) => boolean} */
  const reaches = ({ scope }) => !covers(scope, path) && reachesInto(scope, path, files);
  /** @type {(item: Item) => boolean} The wildcards of a rule file take in dot files too. */
  const applies = (item) =>
    reaches(item) ||
    [path, path.replace(/(^|\/)\./g, "$1_")].some((one) => covers(item.scope, one));
  const rest = new Set(items);
  /** @type {(statuses: string, test?: typeof governs) => Item[]} */
  const take = (statuses, test = governs) =>
    [...rest].filter((item) => statuses.includes(item.status) && test(item) && rest.delete(item));
  /** @type {(a: Item, b: Item) => number} */
  const closestFirst = (a, b) =>
    specificity(b.scope, path) - specificity(a.scope, path) ||
    b.at - a.at ||
    b.position - a.position;
  const governing = take("active").sort(closestFirst);
  const inside = take("active", reaches);
  // What a rule replaced, and what would replace it, is told with that rule.
  const tied = governing.flatMap((item) => select(item.element, ".tie a"));
  const targets = new Set(tied.map((link) => link.getAttribute("href")));
  for (const item of rest) if (targets.has(`#${item.element.id}`)) rest.delete(item);
  const related = items.filter(
    (item) =>
      !governing.includes(item) &&
      !inside.includes(item) &&
      item.related.some((file) => isWithin(file, path)),
  );
  const groups = [
    resultGroup("Governs it", governing, withFlags),
    resultGroup("Governs files inside it", inside),
    resultGroup("Rule files that apply", take("rule-file", applies)),
    resultGroup("Proposed for it", take("proposed")),
    resultGroup("Related, by a citation or by name", related),
    resultGroup("No longer governs it", take("superseded retired")),
  ];
  const none = document.querySelector("#content .gap")
    ? "Cannot tell what governs"
    : "No decision in force governs";
  const found =
    governing.length === 1 ? "1 decision governs" : `${governing.length} decisions govern`;
  const name =
    (path || "the whole repository") + (items.some((item) => item.parts.has(path)) ? place : "");
  const isFlagged = governing.some((item) => flagsOf(item).length);
  const summary =
    !governing.length && inside.length
      ? `${counted(inside.length, "decision")} for files inside ${name}`
      : `${governing.length ? found : none} ${name}${isFlagged ? ", which is flagged" : ""}`;
  return { summary, groups: groups.flat() };
}

/** @type {(item: Item) => string} What people wrote in it, without the page's own labels. */
const proseOf = ({ element }) =>
  select(element, ".title, .own")
    .map((one) => one.textContent)
    .join(" ")
    .replace(/\s+/g, " ");

/** @type {(item: Item, asked: string[]) => HTMLElement[]} The first place where its text has a word. */
function passage({ element }, asked) {
  /** @type {(text: string) => boolean} */
  const holds = (text) => words(text).some((word) => asked.some((one) => word.startsWith(one)));
  if (holds(element.querySelector(".title")?.textContent ?? "")) return [];
  const blocks = select(element, "dd.own, .own :is(p, li, td, pre)");
  const pieces =
    blocks
      .map((one) => one.textContent ?? "")
      .find(holds)
      ?.split(/\s+/) ?? [];
  const start = Math.max(0, pieces.findIndex(holds) - 12);
  const text = `${start ? "…" : ""}${pieces.slice(start, start + 24).join(" ")}${pieces.length > start + 24 ? "…" : ""}`;
  return text ? [create("p", "tie", create("bdi", "", text))] : [];
}

/** @type {() => (query: string) => Answer} Reads the page as it now stands. */
export function searcher() {
  const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
  const tree = treeOf(data.name, data.files);
  /** @type {Item[]} */
  const items = select(document, "details[data-status]").map((element) => {
    const {
      status = "",
      scope = "[]",
      position = "",
      at = Number.MIN_SAFE_INTEGER,
    } = element.dataset;
    const order = { position: +position, at: +at };
    return { element, status, ...order, scope: JSON.parse(scope), parts: new Map(), related: [] };
  });
  items.sort((a, b) => a.position - b.position);
  for (const [path, position, symbols, lines] of data.parts)
    items[position].parts.set(path, [symbols, lines]);
  for (const [path, positions] of data.related) {
    for (const position of positions) items[position].related.push(path);
  }

  /** @type {(query: string, title: string) => { count: number, groups: HTMLElement[] }} */
  const mentions = (query, title) => {
    const quoted = [...query.toLowerCase().matchAll(/["“„]([^"“”]+)["”“]/g)];
    const phrases = quoted.map(([, phrase]) => phrase.trim().replace(/\s+/g, " "));
    const found = rank(data.index, query)
      .map((position) => items[position])
      .filter((item) => phrases.every((phrase) => proseOf(item).toLowerCase().includes(phrase)));
    /** @type {(item: Item) => HTMLElement} */
    const row = (item) => resultRow(item, ...passage(item, words(query)));
    return { count: found.length, groups: resultGroup(title, found, row) };
  };

  return (query) => {
    const bare = query.replace(/^(["'`“‘])(.+)["'`”’]$/, "$2");
    const [file, place] = splitPlace(tree, bare);
    const paths = pathsMeant(tree, file);
    if (!paths) {
      const { count, groups } = mentions(query, "Best first");
      return {
        summary: count ? `${counted(count, "record")} found` : `No record mentions ${query}`,
        groups,
      };
    }
    if (!paths.length)
      return { summary: `Cannot tell: ${bare} does not seem to be in this repository`, groups: [] };
    const answers = paths.slice(0, PATHS_SHOWN).map((path) => aboutPath(items, tree, path, place));
    // A name such as `cache`, `Node.js` or `CI/CD` may be meant as a word too.
    const isPath = /[/\\]/.test(bare) && isKnown(tree, paths[0]);
    const asked = words(bare).length > 1 ? `"${bare}"` : bare;
    const named = isPath ? [] : mentions(asked, "Mentions it").groups;
    if (paths.length === 1) {
      const [{ summary, groups }] = answers;
      const remark = isKnown(tree, paths[0]) ? "" : " (git tracks no such file)";
      return { summary: summary + remark, groups: [...groups, ...named] };
    }
    const cut = paths.length > PATHS_SHOWN ? `; these are the first ${PATHS_SHOWN}` : "";
    const each = answers.map(({ summary, groups }) =>
      create("div", "answer", create("p", "title", summary), ...groups),
    );
    return { summary: `${paths.length} paths end in ${file}${cut}`, groups: [...each, ...named] };
  };
}
