// The page reads in full without its scripts. They add the search, and the updates of `page watch`.

import { searcher, select } from "./search.js";

const POLL_MS = 1000;
const input = /** @type {HTMLInputElement} */ (document.getElementById("query"));
/** @type {ReturnType<typeof searcher> | undefined} */
let search;

function showAnswer() {
  const query = input.value.trim();
  if (query) search ??= searcher();
  const { summary, groups } = query && search ? search(query) : { summary: "", groups: [] };
  document.getElementById("found-count")?.replaceChildren(summary);
  document.getElementById("found")?.replaceChildren(...groups);
  input.closest("search")?.toggleAttribute("hidden", !document.querySelector("[data-status]"));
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

/** @type {(element: HTMLElement, selector: string) => () => HTMLElement | undefined} Finds it again later. */
function bookmark(element, selector) {
  const { id } = element.closest("[id]") ?? element;
  const place = select(document.getElementById(id), selector).indexOf(element);
  return () => {
    const holder = document.getElementById(id);
    return place < 0 ? (holder ?? undefined) : select(holder, selector)[place];
  };
}

/** @type {(html: string) => void} Takes in a new build. The search field itself is never touched. */
function update(html) {
  const built = new DOMParser().parseFromString(html, "text/html");
  const open = select(document, "details[open]").map((fold) => bookmark(fold, "details"));
  const focused = bookmark(/** @type {HTMLElement} */ (document.activeElement), "a, summary");
  for (const id of ["masthead", "content", "data"]) {
    document.getElementById(id)?.replaceWith(built.getElementById(id) ?? "");
  }
  document.body.dataset.stamp = built.body.dataset.stamp;
  search = undefined;
  showAnswer();
  for (const find of open) find()?.setAttribute("open", "");
  if (document.activeElement === document.body) focused()?.focus({ preventScroll: true });
}

/** @type {(file: string) => void} A page on disk may not fetch, but it may load a script beside it. */
function load(file) {
  const script = Object.assign(document.createElement("script"), { src: `${file}?${Date.now()}` });
  script.onload = script.onerror = () => script.remove();
  document.head.append(script);
}

/** @type {(beacon: string) => void} */
function watch(beacon) {
  addEventListener("beacon", (event) => {
    const { stamp, file, notice } = /** @type {CustomEvent} */ (event).detail;
    const shown = document.getElementById("notice");
    if (shown && shown.textContent !== notice) shown.textContent = notice;
    if (stamp !== document.body.dataset.stamp) load(file);
  });
  addEventListener("built", (event) => update(/** @type {CustomEvent} */ (event).detail));
  setInterval(() => load(beacon), POLL_MS);
}

input.addEventListener("input", showAnswer);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === input || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  input.focus();
});
addEventListener("click", ({ target }) => {
  const link = target instanceof Element ? target.closest("a") : null;
  if (link) unfold(link.hash.slice(1));
});
addEventListener("hashchange", () => goTo(location.hash));
if (document.body.dataset.beacon) watch(document.body.dataset.beacon);
showAnswer();
goTo(location.hash);
