// The keys listed in templates/parts/keys.html.

import { closeBeside, isBeside, markRead, openBeside } from "./opening.js";
import { all, cards, find } from "./page.js";
import { undo } from "./presses.js";
import { closeWhy, explained } from "./why.js";

const current = () =>
  explained() ?? find("main article.reading") ?? document.activeElement.closest("article.card") ?? find(".card[aria-current]");
const press = (selector) => () => current()?.querySelector(selector)?.click();

function move(step) {
  const [from, top] = [current(), find(".top").offsetHeight];
  const stops = all('article.card, section#end');
  const at = stops.indexOf(document.activeElement.closest("section#end") ?? from);
  const next = at >= 0 ? stops[at + step] : !from && cards().find((card) => card.getBoundingClientRect().top >= top - 1);
  closeWhy();
  if (!next) return find(step > 0 ? 'a[rel="next"]' : 'a[rel="prev"]')?.click();
  next.focus({ preventScroll: true, focusVisible: true });
  next.scrollIntoView({ block: "nearest" });
  if (next.dataset.id && isBeside() && find("#beside article")) openBeside(next);
}

function openOriginal() {
  if (!current()?.dataset.link) return;
  open(current().dataset.link, "_blank", "noopener,noreferrer");
  markRead(current());
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  o: press("a.open"),
  v: openOriginal,
  m: press(".actions .read"),
  s: press(".actions .saved"),
  e: press("button.done"),
  l: press(".actions .liked"),
  d: press(".actions .disliked"),
  w: () => (explained() ? closeWhy() : press("a.ask")()),
  x: press(".card:has(> .instead:empty) > .sentence .chip button"),
  z: undo,
  "/": () => (find("#q") ? find("#q").select() : location.assign("/search/")),
  "?": () => find("#keys").togglePopover(),
};

document.addEventListener("keydown", (event) => {
  if (!find("#keys") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape" && !find(":popover-open")) {
    if (!find(".menu[open]")) closeBeside();
    for (const menu of all(".menu[open]")) menu.open = false;
  }
  if (!KEYS[event.key] || event.target.matches('input:not([type="radio"], [type="checkbox"]), select, textarea')) return;
  event.preventDefault();
  if (!event.repeat || "jk".includes(event.key)) KEYS[event.key]();
});
