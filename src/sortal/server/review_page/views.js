// Which view is on the screen. The address names it, so the browser's Back button works.

import { page } from "./dom.js";
import { say, state } from "./server.js";

const views = {};
let current = null;

// A view may have `enter(wish)`, `leave()`, `key(event)` and `undone(card)`.
export function register(name, view) {
  views[name] = view;
}

export const currentView = () => views[current] ?? {};
export const isShown = (name) => current === name;

export function go(name, wish) {
  if (location.hash !== `#${name}`) history.pushState(null, "", `#${name}`);
  show(name, wish);
}

export function followAddress() {
  const named = location.hash.slice(1);
  if (!state.table) return show("start");
  show(named in views && named !== "start" ? named : state.table.categories.length ? "label" : "codebook");
}

function show(name, wish) {
  say("");
  currentView().leave?.();
  current = name;
  for (const each in views) page[`${each}View`].hidden = each !== name;
  for (const tab of page.tabs.children) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  page[`${name}View`].parentNode.scrollTop = 0;
  views[name].enter?.(wish);
}

addEventListener("hashchange", followAddress);
