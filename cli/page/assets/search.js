// The answer to what is typed: the rules of a path, or the records that hold some words.

import { isKnown, pathsMeant, treeOf } from "./paths.js";
import { covers, reachesInto } from "./scopes.js";
import { rank, words } from "./words.js";

const RESULTS_SHOWN = 20;
const PATHS_SHOWN = 8;

/**
 * A record or a rule file, as the search sees it.
 * @typedef {{ element: HTMLElement, status: string, scope: import("./scopes.js").Entry[] }} Item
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

/** @type {(items: Item[], path: string, isFolder: boolean) => Answer} */
function aboutPath(items, path, isFolder) {
  const flags = select(document, "[data-path]").filter((flag) => flag.dataset.path === path);
  /** @type {(item: Item) => HTMLElement} */
  const withFlags = (item) => {
    const own = flags.filter((flag) => flag.closest(`[data-now="${item.element.id}"]`));
    return resultRow(item, ...own.map(flagNote));
  };
  const rest = new Set(items);
  /** @type {(statuses: string, test?: typeof covers) => Item[]} */
  const take = (statuses, test = covers) =>
    [...rest].filter(
      (item) => statuses.includes(item.status) && test(item.scope, path) && rest.delete(item),
    );
  const governing = take("active");
  const inside = isFolder ? take("active", reachesInto) : [];
  // What a rule replaced, and what would replace it, is told with that rule.
  const tied = governing.flatMap((item) => select(item.element, ".tie a"));
  const targets = new Set(tied.map((link) => link.getAttribute("href")));
  for (const item of rest) if (targets.has(`#${item.element.id}`)) rest.delete(item);
  const groups = [
    resultGroup("Governs it", governing, withFlags),
    resultGroup("Governs files inside it", inside),
    resultGroup("Rule files that apply", take("rule-file")),
    resultGroup("Proposed for it", take("proposed")),
    resultGroup("No longer governs it", take("superseded retired")),
  ];
  const none = document.querySelector("#content .gap")
    ? "Cannot tell what governs"
    : "No decision in force governs";
  const found =
    governing.length === 1 ? "1 decision governs" : `${governing.length} decisions govern`;
  const name = path || "the whole repository";
  const summary =
    !governing.length && inside.length
      ? `${counted(inside.length, "decision")} for files inside ${name}`
      : `${governing.length ? found : none} ${name}${flags.length ? ", which is flagged" : ""}`;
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
    const { status = "", scope = "[]" } = element.dataset;
    return { element, status, scope: JSON.parse(scope) };
  });
  const byPosition = new Map(items.map((item) => [item.element.dataset.position, item]));

  /** @type {(query: string, title: string) => { count: number, groups: HTMLElement[] }} */
  const mentions = (query, title) => {
    const quoted = [...query.toLowerCase().matchAll(/["“„]([^"“”]+)["”“]/g)];
    const phrases = quoted.map(([, phrase]) => phrase.trim().replace(/\s+/g, " "));
    const found = rank(data.index, query)
      .flatMap((position) => byPosition.get(String(position)) ?? [])
      .filter((item) => phrases.every((phrase) => proseOf(item).toLowerCase().includes(phrase)));
    /** @type {(item: Item) => HTMLElement} */
    const row = (item) => resultRow(item, ...passage(item, words(query)));
    return { count: found.length, groups: resultGroup(title, found, row) };
  };

  return (query) => {
    const bare = query.replace(/^(["'`“‘])(.+)["'`”’]$/, "$2");
    const paths = pathsMeant(tree, bare);
    if (!paths) {
      const { count, groups } = mentions(query, "Best first");
      return {
        summary: count ? `${counted(count, "record")} found` : `No record mentions ${query}`,
        groups,
      };
    }
    if (!paths.length)
      return { summary: `Cannot tell: ${bare} does not seem to be in this repository`, groups: [] };
    const answers = paths
      .slice(0, PATHS_SHOWN)
      .map((path) => aboutPath(items, path, !tree.files.has(path)));
    // A name such as `cache` or `Node.js` may be meant as a word too.
    const named = /[/\\]/.test(bare) ? [] : mentions(`"${bare}"`, "Mentions it").groups;
    if (paths.length === 1) {
      const [{ summary, groups }] = answers;
      const remark = isKnown(tree, paths[0]) ? "" : " (git tracks no such file)";
      return { summary: summary + remark, groups: [...groups, ...named] };
    }
    const cut = paths.length > PATHS_SHOWN ? `; these are the first ${PATHS_SHOWN}` : "";
    const each = answers.map(({ summary, groups }) =>
      create("div", "answer", create("p", "title", summary), ...groups),
    );
    return { summary: `${paths.length} paths end in ${bare}${cut}`, groups: [...each, ...named] };
  };
}
