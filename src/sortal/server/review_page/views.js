// Which view is on the screen. The address names it, so the browser's Back button works.

import { page } from "./dom.js";
import { say, state } from "./server.js";

const views = {};
let current = null;

// A view may have `enter(wish)`, `save()`, `key(event)` and `undone(card)`. `save` gives false if it was refused.
export function register(name, view) {
  views[name] = view;
}

export const currentView = () => views[current] ?? {};
export const isShown = (name) => current === name;

// What was typed into a view is saved before anything else is done.
export const afterSaving = (action) => async () => (await currentView().save?.()) !== false && action();

export function go(name, wish) {
  if (location.hash !== `#${name}`) history.pushState(null, "", `#${name}`);
  show(name, wish);
}

export function followAddress() {
  const named = location.hash.slice(1);
  if (!state.table) return show("start");
  show(named in views && named !== "start" ? named : state.table.categories.length ? "label" : "codebook");
}

async function show(name, wish) {
  say("");
  const saving = currentView().save?.();
  current = name;
  for (const each in views) page[`${each}View`].hidden = each !== name;
  for (const tab of page.tabs.children) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  page[`${name}View`].parentNode.scrollTop = 0;
  if (saving) await saving;
  if (isShown(name)) views[name].enter?.(wish);
}

addEventListener("hashchange", followAddress);
