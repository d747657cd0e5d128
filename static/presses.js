// Presses that act in place. The server answers with a notice, and with the marks and counts as they are now.

import { all, cards, emit, find, on, packed } from "./page.js";

// One request at a time, so that the last answer is the truest. Any that wait when the page is left are sent then.
const waiting = new Set();
let line = Promise.resolve();
export const inTurn = (act) => (line = line.then(act).catch(() => {})); // page.js reports a failed request

export function withForm(values) {
  const form = find("#mark");
  return { csrfmiddlewaretoken: form.csrfmiddlewaretoken.value, next: form.next.value, ...values };
}

export function send(path, values = {}) {
  const press = [path, new URLSearchParams(withForm(values))];
  waiting.add(press);
  return inTurn(async () => {
    if (!waiting.delete(press)) return;
    const shown = packed(find("#cards") ? cards() : all("main [data-id]"));
    const options = { source: find("#state"), swap: "none", selectOOB: "#notice:innerHTML" };
    await htmx.ajax("POST", path, { ...options, values: withForm({ ...values, shown }) });
    showState();
    emit("answered", values);
  });
}

// Beacons arrive in any order, so of the presses that set one mark or the view, only the last is sent.
const whatItSets = ([path, fields]) => fields.get("mark")?.replace(/ (on|off)$/, "") ?? (fields.has("layout") ? path : fields);
addEventListener("pagehide", () => {
  for (const press of new Map([...waiting].map((press) => [whatItSets(press), press])).values()) navigator.sendBeacon(...press);
  waiting.clear();
});

function showState() {
  const { marks, counts } = JSON.parse(find("#state").textContent || "{}");
  find("#state").textContent = "";
  if (!marks) return;
  const has = (id, ...kinds) => kinds.some((kind) => marks[id]?.includes(kind));
  for (const button of all('button[name="mark"][aria-pressed]')) {
    const [id, kind] = button.value.split(" ");
    const pressed = has(id, kind) || (kind === "skipped" && has(id, "read"));
    if (button.ariaPressed === String(pressed)) continue;
    button.ariaPressed = pressed;
    button.value = `${id} ${kind} ${pressed ? "off" : "on"}`;
  }
  for (const slot of all(".instead:has(button)")) {
    if (has(slot.dataset.instead, "lowered", "disliked")) continue;
    if (slot.contains(document.activeElement)) slot.closest("[tabindex]").focus({ preventScroll: true });
    slot.replaceChildren();
  }
  for (const count of all("[data-count]"))
    count.textContent = counts[count.dataset.count]?.toLocaleString("en") ?? count.dataset.zero ?? "";
}

// A double click counts once, as both halves carry the same name. Once there is an answer, a press is a new one.
function renamePresses() {
  const name = crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);
  for (const field of all('[data-in-place] [name="press"]')) field.value = name;
}
on("answered", renamePresses);
renamePresses(); // Back may have brought the page out of the browser's cache

// A second press goes on from what the first has asked for, even before the answer has come.
const unanswered = new Map();
on("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!form.matches("[data-in-place]")) return;
  event.preventDefault();
  const card = submitter?.closest("article.card");
  if (card) card.dataset.pressed = "";
  submitter?.closest(".actions .menu")?.removeAttribute("open");
  // The pressed button may be about to go, and would take the reader's place in the list with it.
  const stays = submitter?.matches(".actions > :is(.saved, .read, .done)");
  if (card && submitter === document.activeElement && !stays) card.focus({ preventScroll: true });
  const values = { ...Object.fromEntries(new FormData(form, submitter)), place: card?.dataset.place ?? 0 };
  const earlier = unanswered.get(submitter);
  if (earlier?.undo) return;
  if (earlier?.mark) values.mark = earlier.mark.replace(/\w+$/, (wanted) => (wanted === "on" ? "off" : "on"));
  if (submitter) unanswered.set(Object.assign(submitter, { ariaBusy: "true" }), values);
  await send(submitter?.getAttribute("formaction") ?? form.getAttribute("action"), values);
  if (unanswered.get(submitter) === values && unanswered.delete(submitter)) submitter.ariaBusy = null;
});

// The Undo of a bulk mark outlasts its page, so the key takes it only where the reader can see it.
function canUndo(button) {
  const { top, bottom } = button.getBoundingClientRect();
  return !unanswered.has(button) && (!button.closest("#bulk") || (bottom > 0 && top < innerHeight));
}
export const undo = () =>
  inTurn(() => all('button[name="undo"]').filter(canUndo).sort((a, b) => b.dataset.at - a.dataset.at)[0]?.click());

on("copied", () => inTurn(() => find("#notice p")?.append("The link is copied.")));

// Both layouts have the same markup. The card at the top of the screen stays there.
export function showView() {
  const form = find("#view");
  Object.assign(document.body.dataset, { layout: form.layout.value });
  document.body.toggleAttribute("data-beside", form.open_beside.checked);
}
on("change", ({ target }) => {
  if (target.form?.id !== "view") return;
  const first = scrollY && cards().find((card) => card.getBoundingClientRect().top > 0);
  showView();
  if (first) first.scrollIntoView();
  target.form.requestSubmit();
});

// Another tab or device may have marked something.
export const catchUp = () => find("#mark") && send("/marks/");
on("htmx:afterSettle", ({ target }) => target.id === "tagging" && catchUp()); // a tag saves its article
on("visibilitychange", () => document.hidden || catchUp());

// A redraw that a press has overtaken may have the marks from before it.
let answers = 0;
on("answered", () => answers++);
on("htmx:beforeSend", ({ detail: { target, xhr } }) => {
  const before = answers;
  if (target.matches("#main, article.reading")) xhr.addEventListener("load", () => answers === before || catchUp());
});
