// Opening an article, on its own page or beside its list.
// That takes it off the shelf, but teaches only after some seconds in view, or on following a link or playing it.

import { all, cards, find, on, packed } from "./page.js";
import { inTurn, send } from "./presses.js";

const READING_SECONDS = 5;
const NEIGHBOURS = 100;
const LONGEST_ADDRESS = 4000;

// Where the reader saw its card, or 0 if that was not on the shelf.
function placeOf(article) {
  const card = find(`.card[data-id="${article.dataset.id}"]`);
  if (card) return card.dataset.place ?? 0;
  const query = new URLSearchParams(location.search);
  const index = (query.get("in") ?? "").split("-").indexOf(packed([article]));
  return query.has("first") && index >= 0 ? Number(query.get("first")) + index : 0;
}

export const markRead = (article, how = "on") =>
  send("/mark/", { mark: `${article.dataset.id} read ${how}`, place: placeOf(article), quiet: "" });

let clock;
function begin(article) {
  let seconds = 0;
  clearInterval(clock);
  markRead(article, "glance");
  clock = setInterval(() => {
    if (document.hidden || ++seconds < READING_SECONDS) return;
    clearInterval(clock);
    const stillRead = find(`article.reading[data-id="${article.dataset.id}"]:has(.read[aria-pressed="true"]):has(.disliked[aria-pressed="false"])`);
    if (stillRead) markRead(stillRead);
  }, 1000);
}
if (find("article.reading")) begin(find("article.reading"));
for (const name of ["click", "auxclick"])
  on(name, ({ target }) => target.closest("a.original, .text a") && markRead(target.closest("[data-id]")));
on("play", ({ target }) => markRead(target.closest("article")));

// An edition grows and its unseen cards change, so a link learns what is around it when it is used.
for (const name of ["pointerdown", "click"])
  on(name, ({ target }) => {
    const link = target.closest("#cards[data-size] a.open");
    if (!link) return;
    const at = cards().indexOf(link.closest(".card"));
    const around = cards().slice(Math.max(at - NEIGHBOURS, 0), at + NEIGHBOURS);
    const then = around.at(-1) === cards().at(-1) && find('#end a[rel="next"]')?.getAttribute("href");
    const query = { in: packed(around), first: around[0].dataset.place };
    link.search = new URLSearchParams(then && then.length < LONGEST_ADDRESS ? { ...query, then } : query);
  });

export const isBeside = () => !!find("#beside")?.offsetWidth;

export const openBeside = (card) =>
  inTurn(async () => {
    const options = { source: "#state", target: "#beside", select: "article.reading" };
    await htmx.ajax("GET", `/articles/${card.dataset.id}/`, options);
    const article = find(`#beside [data-id="${card.dataset.id}"]`);
    if (!article) return;
    for (const each of cards()) each.ariaCurrent = each === card ? "true" : null;
    find("#beside").scrollTo(0, 0);
    begin(article);
  });

export function closeBeside() {
  find("#beside").replaceChildren();
  for (const card of all(".card[aria-current]")) card.ariaCurrent = null;
}

on("click", (event) => {
  const card = event.target.closest("a.open")?.closest(".card");
  if (!card || !isBeside() || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  card.focus({ preventScroll: true });
  openBeside(card);
});
on("change", ({ target }) => target.name === "open_beside" && closeBeside());
