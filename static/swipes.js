// On a touch screen, a card is swiped right to save it and left to mark it read, or in Saved to be done with it.
// A second swipe takes that back.

import { on } from "./page.js";

const STARTS = 12; // pixels
const COUNTS = 80;

let swipe;
const buttonOf = ({ card, across }) => card.querySelector(across > 0 ? ".actions > .saved" : ".actions > :is(.read, .done)");
const WORDS = { saved: ["Save", "Unsave"], read: ["Read", "Unread"], done: ["Done", "Not done"] };

on("pointerdown", ({ target, pointerType, isPrimary, clientX }) => {
  const card = pointerType === "touch" && isPrimary && target.closest(".card:has(> .instead:empty)");
  if (!swipe && card) swipe = { card, from: clientX, across: 0 };
});

// The browser cancels the pointer as soon as it takes the movement for scrolling.
on("pointermove", ({ clientX, isPrimary }) => {
  if (!swipe || !isPrimary || Math.abs((swipe.across = clientX - swipe.from)) < STARTS) return;
  const { card, across } = swipe;
  const button = buttonOf(swipe);
  card.style.translate = `${across}px`;
  card.dataset.swipe = WORDS[button.className][Number(button.ariaPressed === "true")];
  card.classList.toggle("leftward", across < 0);
  card.classList.toggle("far", Math.abs(across) >= COUNTS);
});

for (const name of ["pointerup", "pointercancel"])
  on(name, () => {
    if (!swipe) return;
    if (name === "pointerup" && Math.abs(swipe.across) >= COUNTS) buttonOf(swipe).click();
    swipe.card.removeAttribute("style");
    delete swipe.card.dataset.swipe;
    swipe = null;
  });
