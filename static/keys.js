// The keys listed in templates/parts/keys.html.

import { markRead } from "./page.js";

const find = (selector) => document.querySelector(selector);
const current = () => find("article.reading") ?? document.activeElement.closest("article.card");
const press = (selector) => () => current()?.querySelector(selector)?.click();

function move(step) {
  const cards = [...document.querySelectorAll("article.card")];
  const inView = cards.find((card) => card.getBoundingClientRect().top >= 0);
  const card = current() ? cards[cards.indexOf(current()) + step] : inView;
  if (!card) return find(step > 0 ? 'a[rel="next"]' : 'a[rel="prev"]')?.click();
  card.focus({ preventScroll: true, focusVisible: true });
  card.scrollIntoView({ block: "nearest" });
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
  l: press(".actions .liked"),
  d: press(".actions .disliked"),
  w: press(".why > summary, a.ask"),
  x: press(".chip button"),
  z: () => find("#undo")?.click(),
  "/": () => (find("#q") ? find("#q").select() : location.assign("/search/")),
  "?": () => find("#keys").togglePopover(),
};

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, select, textarea");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key] || !find("#keys")) return;
  event.preventDefault();
  if (!event.repeat || "jk".includes(event.key)) KEYS[event.key]();
});
