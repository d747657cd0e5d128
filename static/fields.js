// Carries what a reader has typed or chosen, and not yet sent, over to the page that replaces it.

import { isBackground, on } from "./page.js";

const fieldsIn = (root) => [...root.querySelectorAll('input:not([type="hidden"]), select, textarea')];
const isTick = (field) => field.type === "checkbox" || field.type === "radio";
const isList = (field) => field.tagName === "SELECT";
const valueOf = (field) => (isTick(field) ? field.checked : field.value);
const pagePath = () => document.querySelector("#main").dataset.path;

function valueAsDrawn(field) {
  if (isTick(field)) return field.defaultChecked;
  if (isList(field)) return (field.querySelector("[selected]") ?? field.options[0])?.value ?? "";
  return field.defaultValue;
}

// Forms that share an action and a field's name need ids, to be told apart.
const formKey = (form) => form?.getAttribute("id") ?? form?.getAttribute("action");
const fieldKey = (field) => JSON.stringify([formKey(field.form), field.name, isTick(field) && field.value]);
const panelKey = (panel) =>
  JSON.stringify([panel.getAttribute("hx-get") ?? formKey(panel.querySelector("form")), panel.className]);

const sent = new WeakMap(); // for each request, the values that it took
on("htmx:beforeSend", ({ detail }) => {
  const fields = detail.elt.matches("form") ? fieldsIn(detail.elt) : [];
  sent.set(detail.xhr, new Map(fields.map((field) => [field, valueOf(field)])));
});

const held = new WeakMap(); // for each answer, what was on the page before it
on("htmx:beforeSwap", ({ detail }) => {
  const { target, xhr } = detail;
  const taken = sent.get(xhr) ?? new Map(); // page.js sends a request before this file has run
  const isUnsent = (field) => valueOf(field) !== (taken.get(field) ?? valueAsDrawn(field)) || field.validity.badInput;
  const fields = fieldsIn(target);
  const focused = fields.find((field) => field === document.activeElement);
  held.set(xhr, {
    target,
    path: pagePath(),
    keys: new Map(fields.map((field) => [field, fieldKey(field)])),
    unsent: fields.filter(isUnsent),
    focused: focused && (isUnsent(focused) || !taken.has(focused)) ? focused : null,
    panels: isBackground(detail) ? [...target.querySelectorAll("details[open]")].map(panelKey) : [],
  });
});

on("htmx:afterSwap", ({ detail }) => {
  const before = held.get(detail.xhr);
  held.delete(detail.xhr);
  if (!before || before.target.isConnected || before.path !== pagePath()) return;
  for (const panel of document.querySelectorAll("#main details")) panel.open ||= before.panels.includes(panelKey(panel));
  const fresh = new Map(fieldsIn(document).map((field) => [fieldKey(field), field]));
  for (const [old, key] of before.keys) {
    const isUnsent = before.unsent.includes(old);
    if (!fresh.has(key) || !(isUnsent || old === before.focused)) continue;
    const field = isUnsent ? carryOver(old, fresh.get(key)) : fresh.get(key);
    field.closest("details")?.toggleAttribute("open", true);
    if (old !== before.focused) continue;
    const selection = [old.selectionStart, old.selectionEnd];
    field.focus({ preventScroll: true });
    if (typeof selection[0] === "number") field.setSelectionRange(...selection);
  }
});

function carryOver(old, fresh) {
  if (isTick(old)) fresh.checked = old.checked;
  else if (isList(old)) [...fresh.options].forEach((option) => option.value === old.value && (option.selected = true));
  else {
    // The element itself is kept, as a chosen file or half a date cannot be copied as a value.
    if (old.defaultValue !== fresh.defaultValue) old.defaultValue = fresh.defaultValue;
    fresh.replaceWith(old);
    return old;
  }
  return fresh;
}
