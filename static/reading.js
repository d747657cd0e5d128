// Players and jumps in an article. Listeners are on the document, as an article may be inserted at any time.

import { on } from "./page.js";

const SAVE_SECONDS = 10;
const NEARLY_OVER = 5; // seconds before the end, from where a recording starts again
const isPlayer = (element) => element.matches?.("article.reading [data-file]");
const formOf = (player) => player.closest("article.reading").querySelector("form.playback");
const speedOf = (player) => player.closest(".player")?.querySelector("select");

// A player is saved only after it has been put back where it was, or it would overwrite that place with 0.
const asked = new WeakSet();
const savedAt = new WeakMap();
const [ownSpeed, ownPlace] = [new WeakSet(), new WeakSet()];

// Beacons arrive in any order, so each says when it was made: in microseconds, by the server's clock.
let [serverAhead, lastStamp] = [0, 0];
const stamp = () => (lastStamp = Math.max(Date.now() * 1000 + serverAhead, lastStamp + 1));

// A seek before anything has played comes from a #t= in the file's address.
const noteSeek = (player) => player.played.length && ownPlace.add(player);
on("seeking", ({ target }) => noteSeek(target));

async function resume(player) {
  asked.add(player);
  const answer = await fetch(`${formOf(player).action}?file=${player.dataset.file}`);
  const { seconds, speed } = await answer.json();
  serverAhead = answer.headers.get("Server-Time") - Date.now() * 1000;
  // What the reader has chosen in the meantime stands.
  if (!ownSpeed.has(player) && player.playbackRate === 1) player.playbackRate = speed;
  if (player.seeking) noteSeek(player); // its event may be still to come
  if (seconds && !ownPlace.has(player)) player.currentTime = seconds;
  savedAt.set(player, seconds);
  save(player);
}

function save(player) {
  if (!savedAt.has(player) || !player.readyState || !player.isConnected) return;
  const form = formOf(player);
  const fields = new URLSearchParams(new FormData(form));
  const over = player.ended || player.duration - player.currentTime < NEARLY_OVER;
  fields.set("file", player.dataset.file);
  fields.set("seconds", over ? 0 : Math.floor(player.currentTime));
  fields.set("percent", Math.round(player.playbackRate * 100));
  fields.set("at", stamp());
  navigator.sendBeacon(form.action, fields);
  savedAt.set(player, player.currentTime);
}

const savePlaying = () => document.querySelectorAll("article.reading [data-file]").forEach((player) => player.paused || save(player));

on("play", ({ target }) => isPlayer(target) && !asked.has(target) && resume(target).catch(() => asked.delete(target)));
for (const name of ["pause", "seeked", "ratechange"]) on(name, ({ target }) => save(target));
on("timeupdate", ({ target }) => Math.abs(target.currentTime - savedAt.get(target)) >= SAVE_SECONDS && save(target));
on("visibilitychange", savePlaying);
on("htmx:beforeSwap", ({ detail }) => detail.requestConfig.elt.matches(".progress") || savePlaying());
addEventListener("pagehide", savePlaying);

on("ratechange", ({ target }) => isPlayer(target) && speedOf(target) && (speedOf(target).value = target.playbackRate));
on("change", ({ target }) => {
  const player = target.closest("article.reading .player")?.querySelector("[data-file]");
  if (!player) return;
  ownSpeed.add(player);
  player.playbackRate = player.defaultPlaybackRate = Number(target.value);
});

// Back from a footnote restores the window's place, but not that of an article beside its list.
const jumpedFrom = new Map();
on("click", ({ target }) => target.closest?.('#beside .text a[href^="#"]') && jumpedFrom.set(location.hash, target));
addEventListener("hashchange", () => {
  jumpedFrom.get(location.hash)?.scrollIntoView({ block: "center" });
  jumpedFrom.delete(location.hash);
});

on("click", (event) => {
  const link = event.target.closest?.("article.reading a[data-frame]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const frame = Object.assign(document.createElement("iframe"), { src: link.dataset.frame, title: link.textContent });
  frame.allow = "autoplay *; fullscreen *; picture-in-picture *; encrypted-media *";
  link.hidden = true;
  link.after(frame);
  frame.focus();
  frame.dispatchEvent(new Event("play")); // which marks the article read
});
