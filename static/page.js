// What htmx cannot say in attributes. Every form works without this file.

const NOTICE_SECONDS = 30;
const READING_SECONDS = 5;
export const on = (name, act) => document.addEventListener(name, act, true);
const cards = () => [...document.querySelectorAll("article.card")];
const here = () => location.pathname + location.search;
const redraw = () => htmx.ajax("GET", here(), { target: "#main", select: "#main", swap: "outerHTML" });
export const isBackground = ({ requestConfig }) => requestConfig.verb === "get"; // every press is a POST

let fading;
function fadeNotice() {
  clearTimeout(fading);
  fading = setTimeout(() => document.querySelector("#notice:not(:focus-within, .narrow *)")?.replaceChildren(), NOTICE_SECONDS * 1000);
}

function notify(message, className = "") {
  const box = Object.assign(document.createElement("div"), { className });
  box.append(Object.assign(document.createElement("p"), { textContent: message }));
  document.querySelector("#notice").replaceChildren(box);
  fadeNotice();
}

// Each press is a request of its own, so that quick presses on several cards are all kept.
function mark(source, value) {
  const values = { csrfmiddlewaretoken: document.querySelector("#mark").csrfmiddlewaretoken.value, mark: value };
  htmx.ajax("POST", "/mark/", { source, values, swap: "none", selectOOB: "#notice:innerHTML" });
}
export const markRead = (article) => mark(article, `${article.dataset.id} read on`);
on("submit", (event) => {
  if (event.target.id !== "mark") return;
  event.preventDefault();
  document.querySelector("#undo")?.closest("div").remove(); // it is no longer about the last press
  mark(event.submitter, event.submitter.value);
});

// A press on a card says which cards have been on the screen, so that they stay where they are.
let pressed = { index: -1 };
on("htmx:configRequest", ({ detail }) => {
  const button = detail.triggeringEvent?.submitter;
  if (!button || button.id === "undo") return;
  const card = button.closest("article.card");
  const seen = cards().filter((each) => each.getBoundingClientRect().top < innerHeight);
  if (card) detail.parameters.staying = seen.map((each) => Number(each.dataset.id).toString(36)).join("-");
  pressed = { index: cards().indexOf(card), why: button.closest(".why > div")?.id, pageDone: !!button.closest(".pager") };
});

// A redraw waits for a form that is being sent, whose answer would otherwise have no page left to replace.
on("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "main" || !isBackground(detail) || !document.querySelector("form.htmx-request")) return;
  detail.shouldSwap = false;
  setTimeout(redraw, 500);
});

on("htmx:oobAfterSwap", ({ detail }) => detail.target.id === "notice" && fadeNotice());
on("htmx:afterSettle", ({ target, detail }) => {
  if (target.id !== "main") return;
  const { pathname } = new URL(target.dataset.path, location);
  const moved = pathname !== location.pathname;
  history[moved ? "pushState" : "replaceState"]({ ...history.state, swapped: true }, "", target.dataset.path);
  for (const link of document.querySelectorAll(".masthead nav a")) link.ariaCurrent = link.pathname === pathname ? "page" : null;
  if (!moved && isBackground(detail)) return;
  if (moved || pressed.pageDone) scrollTo(0, 0);
  document.getElementById(pressed.why)?.parentElement.toggleAttribute("open", true);
  // The card has moved away, so the reader keeps their place in the list instead.
  const place = cards()[Math.min(pressed.index, cards().length - 1)];
  if (place) place.focus({ preventScroll: true });
  else if (document.activeElement === document.body) target.focus({ preventScroll: true });
});

// Back finds the cards where they were, but must not find old buttons, or the order from before a press.
addEventListener("popstate", () => document.querySelector("#mark") && document.querySelector("#main").dataset.path !== here() && redraw());
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted && performance.getEntriesByType("navigation")[0]?.type !== "back_forward") return;
  if (!document.querySelector("#mark")) return; // not a reader's page, or signin.js has dropped it
  if (!persisted && history.state?.swapped) return redraw();
  const ids = [...document.querySelectorAll("article:has(.actions)")].map((card) => Number(card.dataset.id).toString(36));
  if (ids.length) htmx.ajax("GET", `/marks/?ids=${ids.join("-")}`, { source: "#mark", swap: "none" });
});

on("redraw", redraw);
on("htmx:sendError", () => notify("Whyshelf cannot be reached. Check your connection, then try again.", "failed"));
on("htmx:responseError", ({ detail }) => notify(`That did not work (error ${detail.xhr.status}). Reload the page, then try again.`, "failed"));

on("change", ({ target }) => document.getElementById(target.dataset.submits)?.click());
on("click", (event) => {
  const { target } = event;
  // The second half of a double click would land on whatever the first has put there.
  if (event.detail > 1 && target.closest("a, button")) return event.preventDefault();
  if (target.dataset.confirm && !confirm(target.dataset.confirm)) return event.preventDefault();
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  if (!target.matches('.shared[aria-pressed="false"]')) return;
  const url = target.closest("[data-link]")?.dataset.link;
  if (url && navigator.share) navigator.share({ url }).catch(() => {});
  else if (url) navigator.clipboard?.writeText(url).then(() => notify("The link is copied."), () => {});
});

// A publisher's missing image leaves no hole.
on("error", ({ target }) => target.matches?.("img") && (target.hidden = true));
for (const image of document.images) image.hidden = image.complete && !image.naturalWidth && !!image.currentSrc;

for (const field of document.querySelectorAll('input[name="time_zone"]')) field.value = Intl.DateTimeFormat().resolvedOptions().timeZone;

// Opening an article takes it off the shelf, but teaches only after some seconds in view, or on following its link.
const reading = document.querySelector("article.reading");
if (reading) {
  let seconds = 0;
  mark(reading, `${reading.dataset.id} read glance`);
  const clock = setInterval(() => {
    if (document.hidden || ++seconds < READING_SECONDS) return;
    clearInterval(clock);
    const stillRead = document.querySelector('article.reading:has(.read[aria-pressed="true"]):has(.disliked[aria-pressed="false"])');
    if (stillRead) markRead(stillRead);
  }, 1000);
  for (const name of ["click", "auxclick"]) on(name, ({ target }) => target.closest("a.original, .text a") && markRead(target.closest("article")));
  on("play", ({ target }) => markRead(target.closest("article")));
}
fadeNotice();
