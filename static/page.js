// What htmx cannot say in attributes. Every form works without this file.

const NOTICE_SECONDS = 20;
const on = (name, act) => document.addEventListener(name, act, true);
const cards = () => [...document.querySelectorAll("article.card")];
const here = () => location.pathname + location.search;
const redraw = () => htmx.ajax("GET", here(), { target: "#main", select: "#main", swap: "outerHTML" });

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

export function markRead(article) {
  const form = document.querySelector("#mark");
  const values = { csrfmiddlewaretoken: form.csrfmiddlewaretoken.value, mark: `${article.dataset.id} read on` };
  htmx.ajax("POST", "/mark/", { source: article, values, swap: "none" });
}

// A press on a card says which card, so that the answer can say where it went.
let pressed = { index: -1 };
on("htmx:configRequest", ({ detail }) => {
  const button = detail.triggeringEvent?.submitter;
  if (!button || detail.target.id !== "main") return;
  const card = button.closest("article.card");
  if (card?.dataset.rank) Object.assign(detail.parameters, { article: card.dataset.id, rank: card.dataset.rank });
  if (button.id !== "undo") pressed = { index: cards().indexOf(card), pageDone: !!button.closest(".pager") };
});

on("htmx:afterSettle", ({ target }) => {
  if (target.id !== "main") return;
  fadeNotice();
  if (new URL(target.dataset.path, location).pathname !== location.pathname) {
    history.pushState(null, "", target.dataset.path);
    scrollTo(0, 0);
  }
  if (pressed.pageDone) scrollTo(0, 0);
  // The card has moved away, so the reader keeps their place in the list instead.
  const place = cards()[Math.min(pressed.index, cards().length - 1)];
  if (place) place.focus({ preventScroll: true });
  else if (document.activeElement === document.body) target.focus({ preventScroll: true });
});
addEventListener("popstate", () => document.querySelector("#main").dataset.path !== here() && redraw());

on("redraw", redraw);
on("htmx:sendError", () => notify("Whyshelf cannot be reached. Check your connection, then try again.", "failed"));
on("htmx:responseError", ({ detail }) => notify(`That did not work (error ${detail.xhr.status}). Reload the page, then try again.`, "failed"));

on("change", ({ target }) => document.getElementById(target.dataset.submits)?.click());
on("click", async ({ target }) => {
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
document.querySelectorAll("article.reading").forEach(markRead);
fadeNotice();
