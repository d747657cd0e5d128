// An edition holds still: what has been on screen stays, and only the cards after it are ranked anew.
// This also tells the server which cards were really on screen, and marks those scrolled past if the reader wants.

import { cards, emit, find, on, packed } from "./page.js";
import { inTurn, send, withForm } from "./presses.js";

const REPORT_AFTER_MS = 400;
const edition = () => find("#cards[data-size]");

// Every card down to the last that has been on screen, as those that were jumped over must not move either.
function fixed() {
  const reached = (each) => "reached" in each.dataset || each.getBoundingClientRect().top < innerHeight;
  if (cards().length && (!find("#end") || reached(find("#end")))) return { staying: cards(), toTheEnd: true };
  return { staying: cards().slice(0, cards().findLastIndex(reached) + 1) };
}

// A button that is replaced between the two halves of a click would lose it.
const released = async () => {
  while (find("#end :active")) await new Promise((done) => setTimeout(done, 50));
};

let asks = 0;
async function further(adding) {
  if (!edition() || !find("#end")) return;
  const { staying, toTheEnd } = adding ? { staying: cards() } : fixed();
  const wanted = adding ? staying.length + Number(edition().dataset.size) : Number(edition().dataset.wanted);
  const values = withForm({ shown: packed(staying), size: toTheEnd ? 0 : Math.max(wanted - staying.length, 0) });
  const [ask, list, answer] = [++asks, edition(), document.createElement("div")];
  // A re-rank holds up no press. Like a poll, it fails in silence, and the next press asks again.
  const source = adding ? find("#state") : document.body.appendChild(document.createElement("span"));
  source.toggleAttribute("data-poll", !adding);
  await htmx.ajax("POST", "/further/", { source, values, target: answer, swap: "innerHTML" }).catch(() => {});
  if (!adding) source.remove();
  await released();
  if (ask !== asks || list !== edition() || !answer.querySelector("#further")) return;
  const now = fixed();
  if (!adding && (now.staying.length > staying.length || now.toTheEnd !== toTheEnd)) return further(false);
  const added = [...answer.querySelector("#further").children];
  const [focused, end, y] = [document.activeElement.id, find("#end"), scrollY];
  for (const card of cards().slice(staying.length)) card.remove();
  list.append(...added);
  list.dataset.wanted = wanted;
  const fresh = answer.querySelector("#end");
  if (toTheEnd) {
    fresh.dataset.reached = "";
    fresh.querySelector(".left").style.minHeight = `${end.querySelector(".left").offsetHeight}px`;
    fresh.style.minHeight = `${end.offsetHeight}px`;
  }
  find("#line").replaceChildren(...answer.querySelector("#new-line").childNodes);
  const hadFocus = end.contains(document.activeElement);
  end.replaceWith(fresh);
  if (scrollY !== y) scrollTo(0, y); // the browser would follow the end of the edition down
  if (adding) added[0]?.focus({ preventScroll: true });
  if (adding) added[0]?.scrollIntoView({ block: "nearest" });
  else if (hadFocus) (document.getElementById(focused) ?? fresh).focus({ preventScroll: true });
  emit("drawn");
}

export let reranked = Promise.resolve();
on("answered", ({ detail }) => detail.layout || (reranked = further(false)));

on("click", (event) => {
  if (!edition() || !event.target.closest('#end a[rel="next"]') || event.defaultPrevented) return;
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  inTurn(() => further(true));
});

// A mute is confirmed on a page of its own, which then comes back to these cards.
on("submit", ({ target }) => {
  if (target.id !== "preview-mute" || !edition()) return;
  const back = new URL(target.next.value, location);
  back.searchParams.set("shown", packed(fixed().staying));
  target.next.value = back.pathname + back.search;
});

const [shown, passed] = [[], []];
let timer;
function report() {
  timer = clearTimeout(timer);
  if (shown.length) navigator.sendBeacon("/shown/", new URLSearchParams(withForm({ ids: packed(shown.splice(0)) })));
  if (passed.length) send("/skip/", { ids: packed(passed.splice(0)), quiet: "" });
}
addEventListener("pagehide", report, true); // before presses.js sends what is waiting
on("visibilitychange", () => (document.hidden ? report() : watch()));

function see(entries) {
  for (const { target, isIntersecting, intersectionRatio, boundingClientRect, rootBounds } of entries) {
    if (document.hidden || !target.isConnected) continue;
    if (isIntersecting) target.dataset.reached = "";
    if (!target.dataset.id) continue;
    if (intersectionRatio >= 0.6 && !("shown" in target.dataset)) {
      target.dataset.shown = "";
      if (edition()) shown.push(target);
    }
    const isAbove = !isIntersecting && boundingClientRect.bottom <= rootBounds.top;
    if (isAbove && marksOnScroll() && target.matches("[data-shown]:not([data-pressed])")) {
      target.dataset.pressed = "";
      passed.push(target);
    }
  }
  timer ??= setTimeout(report, REPORT_AFTER_MS);
}
const marksOnScroll = () => "readOnScroll" in document.body.dataset && ["/", "/latest/"].includes(location.pathname);

let observer;
function watch() {
  observer?.disconnect();
  if (!find("#cards")) return;
  const [top, bottom] = [find(".top"), find(".bottom")].map((bar) => bar.offsetHeight);
  observer = new IntersectionObserver(see, { threshold: [0, 0.6], rootMargin: `${-top}px 0px ${-bottom}px` });
  for (const each of [...cards(), find("#end")]) if (each) observer.observe(each);
}
on("drawn", watch);
watch();
