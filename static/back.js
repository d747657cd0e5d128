// Back finds a list as it was left, with the focus on the same card, whatever the browser has kept of it.

import { openBeside } from "./opening.js";
import { emit, find, here, on, redraw } from "./page.js";
import { catchUp, showView } from "./presses.js";

const PARTS = ["#line", "#notice", "#cards", "#end"];
const LISTS_KEPT = 5;
const arrival = performance.getEntriesByType("navigation")[0]?.type;
const kept = () => JSON.parse(sessionStorage.lists ?? "[]"); // the latest first; signin.js clears them

let focused;
for (const name of ["focusin", "click"]) on(name, ({ target }) => (focused = target.closest?.(".card")?.id ?? focused));

function keep() {
  if (!find("#cards") || !history.state?.list) return;
  const { layout, open_beside } = find("#view");
  const list = { name: history.state.list, path: here(), y: scrollY, focused, view: [layout.value, open_beside.checked] };
  list.beside = find("#beside article") && find(".card[aria-current]")?.id;
  list.parts = PARTS.map((part) => find(part)?.outerHTML);
  const lists = [list, ...kept().filter((each) => each.name !== list.name)].slice(0, LISTS_KEPT);
  for (; lists.length; lists.pop()) {
    try {
      return sessionStorage.setItem("lists", JSON.stringify(lists));
    } catch {} // it is full, so the oldest goes
  }
}

function restore(list, card = list.focused) {
  PARTS.forEach((part, at) => list.parts[at] && find(part) && (find(part).outerHTML = list.parts[at]));
  [find("#view").layout.value, find("#view").open_beside.checked] = list.view;
  showView();
  htmx.process(document.body);
  scrollTo(0, list.y);
  refocus(card);
  if (list.beside) openBeside(document.getElementById(list.beside));
  emit("drawn");
}

function refocus(id) {
  document.getElementById(id)?.focus({ preventScroll: true, focusVisible: true });
  catchUp();
}

// A list is named, so that each entry of the history finds its own. One that is asked for again starts at the top.
function name() {
  if (!find("#cards")) return;
  history.scrollRestoration = "manual";
  history.replaceState({ ...history.state, list: history.state?.list ?? String(Math.random()) }, "");
}

const holds = (list, id) => list.parts[PARTS.indexOf("#cards")].includes(`id="${id}"`);
const own = arrival === "back_forward" && kept().find((list) => list.name === history.state?.list);
const asked = arrival === "navigate" && location.hash.slice(1);
const linked = asked && kept().find((list) => list.path === here() && holds(list, asked));
if (find("#cards") && own) restore(own);
else if (find("#cards") && linked) {
  history.replaceState(history.state, "", here());
  restore(linked, asked);
  document.getElementById(asked).scrollIntoView({ block: "nearest" });
} else if (arrival === "back_forward" && find("#mark")) history.state?.swapped ? redraw() : catchUp();
name();
on("drawn", name);

// A mute is confirmed on a page of its own, which then draws the list again.
on("drawn", ({ detail }) => {
  const list = detail?.from === "/mute/" && find("#cards") && kept().find((each) => each.path === here());
  if (!list) return;
  scrollTo(0, list.y);
  document.getElementById(list.focused)?.focus();
});
addEventListener("hashchange", name); // a footnote of the article beside it

// An article's link to its list leads to that list as it was left, even after several articles.
const link = find("a.back");
const card = `card-${find("article.reading")?.dataset.id}`;
const home = link && kept().find((list) => holds(list, card));
if (home) Object.assign(link, { href: `${home.path}#${card}`, textContent: /^\/(\?|$)/.test(home.path) ? link.textContent : "Back to the list" });

addEventListener("pagehide", keep);
addEventListener("pageshow", ({ persisted }) => persisted && find("#mark") && refocus(focused));
addEventListener("popstate", () => find("#mark") && find("#main").dataset.path !== here() && redraw());
