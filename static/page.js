// What every page needs that htmx cannot say in attributes. Every form works without any of these scripts.

export const on = (name, act) => document.addEventListener(name, act, true);
export const emit = (name, detail) => document.dispatchEvent(new CustomEvent(name, { detail }));
export const find = (selector) => document.querySelector(selector);
export const all = (selector) => [...document.querySelectorAll(selector)];
export const cards = () => all("article.card");
export const packed = (elements) => elements.map((each) => Number(each.dataset.id).toString(36)).join("-");
export const here = () => location.pathname + location.search;
export const isBackground = ({ requestConfig }) => requestConfig.verb === "get"; // every press is a POST
export const redraw = () =>
  htmx.ajax("GET", here(), { target: "#main", select: "#main", swap: "outerHTML", selectOOB: "#line:innerHTML,#places" });

function notify(message, className = "") {
  const box = Object.assign(document.createElement("div"), { className });
  box.append(Object.assign(document.createElement("p"), { textContent: message }));
  find("#notice").replaceChildren(box);
}

const FAILURES = {
  403: "This page is out of date, so nothing was changed. Reload it, then try again.",
  404: "That is no longer there. It may have been removed in another tab, so reload this page.",
  413: "That is too large to send.",
};
const onFailure = (name, say) => on(name, (event) => event.target.matches("[data-poll]") || say(event)); // a poll tries again
for (const name of ["htmx:sendError", "htmx:timeout"])
  onFailure(name, () => notify("Whyshelf cannot be reached. Check your connection, then try again.", "failed"));
onFailure("htmx:responseError", ({ detail }) =>
  notify(FAILURES[detail.xhr.status] ?? "The server could not do that. Try again shortly; its log has the details.", "failed"),
);

// The sidebar is drawn once for all pages, so this says which one is open, and keeps its folders as they were left.
function markPlace() {
  const query = new URLSearchParams(location.search);
  const isKept = (link) => new URLSearchParams(link.search).get("q") === query.get("q");
  if (!all('#places a[href^="/search/?"]').some(isKept)) query.delete("q");
  const scope = (of) => ["feed", "folder", "q", "tag"].map((name) => of.get(name)).join(" ");
  for (const link of all("#sidebar a:not(.brand), .bottom a")) {
    const same = link.closest(".bottom") || scope(new URLSearchParams(link.search)) === scope(query);
    link.ariaCurrent = link.pathname === location.pathname && same ? "page" : null;
  }
  for (const folder of all("[data-folder]")) {
    const left = sessionStorage.getItem(`folder ${folder.dataset.folder}`);
    if (left) folder.open = left === "true";
  }
  find("#places")?.scrollTo(0, sessionStorage.sidebar ?? 0);
}
on("click", ({ target }) => {
  const folder = target.matches("[data-folder] > summary") && target.parentElement;
  if (folder) sessionStorage.setItem(`folder ${folder.dataset.folder}`, !folder.open);
});
on("scroll", ({ target }) => target.id === "places" && (sessionStorage.sidebar = target.scrollTop));
markPlace();

// A redraw leaves the pressed button where it was on the screen.
let before = {};
on("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "main") return;
  // It waits for a form that is being sent, whose answer would otherwise have no page left to replace.
  if (isBackground(detail) && find("form.htmx-request")) {
    detail.shouldSwap = false;
    return setTimeout(redraw, 500);
  }
  const button = detail.requestConfig.triggeringEvent?.submitter;
  before = { y: scrollY, id: button?.id, top: button?.getBoundingClientRect().top };
});
on("htmx:afterSettle", ({ target, detail }) => {
  if (target.id !== "main") return;
  const from = location.pathname;
  const moved = new URL(target.dataset.path, location).pathname !== from;
  const state = moved ? { signIn: history.state?.signIn } : history.state;
  history[moved ? "pushState" : "replaceState"]({ ...state, swapped: true }, "", target.dataset.path);
  markPlace();
  const button = document.getElementById(before.id);
  if (moved || (find("#cards") && !isBackground(detail))) scrollTo(0, 0); // a list that is redrawn is a new one
  else scrollTo(0, button ? scrollY + button.getBoundingClientRect().top - before.top : before.y);
  if (!isBackground(detail)) {
    target.querySelector("[autofocus]")?.scrollIntoView({ block: "nearest" });
    if (document.activeElement === document.body) target.focus({ preventScroll: true });
  }
  emit("drawn", { from });
});
on("redraw", redraw);

// Of two forms that are sent at once, the one answered last has nothing left to replace.
on("htmx:beforeSend", ({ detail }) => {
  const { target, xhr } = detail;
  if (target.id !== "main" || isBackground(detail)) return;
  xhr.addEventListener("readystatechange", () => xhr.readyState === xhr.DONE && !target.isConnected && redraw());
});

on("change", ({ target }) => document.getElementById(target.dataset.submits)?.click());
on("click", (event) => {
  const { target } = event;
  // The second half of a double click would land on whatever the first has put there.
  if (event.detail > 1 && target.closest("a, button")) return event.preventDefault();
  if (target.dataset.confirm && !confirm(target.dataset.confirm)) return event.preventDefault();
  for (const menu of all(".menu[open]")) menu.open = menu.contains(target);
  if (!target.matches('.shared[aria-pressed="false"]')) return;
  const url = target.closest("[data-link]")?.dataset.link;
  if (url && navigator.share) navigator.share({ url }).catch(() => {});
  else if (url) navigator.clipboard?.writeText(url).then(() => emit("copied"), () => {});
});

// A publisher's missing image leaves no hole.
on("error", ({ target }) => target.matches?.("img") && (target.hidden = true));
for (const image of document.images) image.hidden = image.complete && !image.naturalWidth && !!image.currentSrc;

for (const field of all('input[name="time_zone"]')) field.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (!find("[data-sign-in]")) sessionStorage.clear(); // nobody is signed in
