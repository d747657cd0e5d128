// Why? opens over the page, so that no card moves to make room for it.

import { find, on } from "./page.js";
import { inTurn } from "./presses.js";

let link;
const isOpen = () => find("#why")?.matches(":popover-open");
const load = () => htmx.ajax("GET", link.href, { source: link, target: "#why-text" });

export const explained = () => (isOpen() ? link.closest("article") : null);
export const closeWhy = () => isOpen() && find("#why").hidePopover();

on("click", async (event) => {
  const asked = event.target.closest("a.ask");
  if (!asked || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  link = asked;
  const article = link.closest("article");
  find("#why-text").replaceChildren();
  find("#why-title").textContent = article.querySelector("h1, h2").textContent;
  await inTurn(load);
  if (!find("#why-text").children.length) return; // page.js has said why
  article.focus({ preventScroll: true }); // which is where the focus returns
  find("#why").togglePopover(true);
  find("#why").scrollTo(0, 0);
  find("#why").focus({ preventScroll: true });
});

on("answered", ({ detail }) => {
  if (!isOpen() || !(detail.key || detail.mark || detail.undo) || "quiet" in detail) return;
  if (explained()?.querySelector(".instead button")) return closeWhy(); // its card has gone
  const panels = () => [...find("#why").querySelectorAll("details")];
  const name = (panel) => panel.parentElement.querySelector("[name=key]")?.value;
  const open = panels().filter((panel) => panel.open).map(name);
  inTurn(async () => {
    await load();
    for (const panel of panels()) panel.open = open.includes(name(panel));
    if (document.activeElement === document.body) find("#why").focus({ preventScroll: true });
  });
});
