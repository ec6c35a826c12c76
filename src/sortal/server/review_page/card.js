// Labelling one text at a time.

import { fill, h, leafOf, listed, page, pathName, percent } from "./dom.js";
import { finder } from "./finder.js";
import { askTable, orSay, state, watchTable, withQuery } from "./server.js";
import { cellList, marked, remarks } from "./text.js";
import { isShown, register } from "./views.js";

const KEYS = 9;
const LONG_TEXT = 400;

let card = null;
let odds = new Map();
let ticked = new Set(); // the categories chosen so far, where a text may have several
let added = new Set(); // those of them that are new
let awaited = null; // the request whose card is to be shown

const finding = finder(page.category, page.found, {
  mayAdd: true,
  odds: () => card.odds,
  toggled: (isOpen) => (page.choices.hidden = isOpen),
  choose(path, isNew) {
    if (isNew) added.add(path);
    ticked.delete(path);
    page.text.focus();
    choose(path);
  },
});

async function move(path, body) {
  const request = (awaited = {});
  const answer = await orSay(askTable(path, body));
  if (request !== awaited) return;
  awaited = null;
  if (answer) show(answer.card);
}

const load = (row) => move(withQuery("card", row === undefined ? { only_random: page.onlyRandom.checked } : { row }));
// A key pressed before the next text is on the screen is dropped, so that no text is labelled unseen.
const decide = (path, more) => card && !awaited && move(path, { row: card.row.row, only_random: page.onlyRandom.checked, ...more });
const save = (categories) => decide("label", { categories, may_add: categories.some((path) => added.has(path)) });

function show(next) {
  const hadFocus = page.actions.contains(document.activeElement) || page.choices.contains(document.activeElement);
  card = next;
  page.card.hidden = page.actions.hidden = !card;
  page.done.hidden = Boolean(card);
  if (!card) return;
  ticked = new Set(card.row.label ?? []);
  added = new Set();
  page.text.scrollTop = 0;
  showText();
  if (hadFocus) page.text.focus({ preventScroll: true });
}

function showText() {
  odds = new Map(Object.entries(card.odds));
  page.place.textContent = `Row ${card.row.number}`;
  fill(page.remark, remarks(card));
  fill(page.text, marked(card.pieces));
  page.text.classList.toggle("long", page.text.textContent.length > LONG_TEXT || page.text.textContent.split("\n").length > 5);
  page.cardDetails.hidden = !card.cells.length;
  fill(page.cardCells, cellList(card.cells));
  showChoices();
}

// Few categories keep their keys. Of many, the likeliest get them.
function showChoices() {
  const leaves = state.table.categories.filter(({ key }) => key !== null).sort((a, b) => a.key - b.key).map(({ path }) => path);
  if (leaves.length > KEYS) leaves.sort((a, b) => (odds.get(b) ?? 0) - (odds.get(a) ?? 0));
  const keyed = leaves.slice(0, KEYS);
  const shown = [...new Set([...keyed, ...ticked])];
  fill(page.choices, shown.map((path, at) => choice(path, at < keyed.length ? String(at + 1) : undefined)));
  page.choices.classList.toggle("many", shown.length > 5);
  page.category.placeholder = leaves.length > KEYS ? `Type to search all ${leaves.length}, or add one` : "Type to find or add a category";
  const isOwn = state.table.multi_label && ticked.size > 0;
  page.none.hidden = !state.table.multi_label;
  page.confirm.hidden = !toConfirm().length;
  page.confirmCaption.textContent = `${isOwn ? "Save" : card.row.label ? "Keep" : "Accept"} ${listed(toConfirm().map(leafOf))}`;
}

function choice(path, key) {
  const isSuggested = card.suggested.includes(path);
  const properties = {
    "data-key": path, "data-number": key, "aria-keyshortcuts": key, "--share": percent(odds.get(path) ?? 0),
    "aria-pressed": state.table.multi_label || card.row.label ? ticked.has(path) : undefined,
    onclick: () => choose(path),
  };
  return h(`button.${isSuggested ? "suggested" : ""}`, properties,
    key && h("kbd", { "aria-hidden": true }, key), pathName(path), odds.has(path) && h("small", {}, percent(odds.get(path))),
  );
}

const toConfirm = () => (ticked.size ? [...ticked] : card.row.label ? [] : card.suggested);

function choose(path) {
  if (awaited) return;
  if (!state.table.multi_label) return save([path]);
  if (!ticked.delete(path)) ticked.add(path);
  showChoices();
}

// Any letter starts a search, so no letter can be a command.
function key(event) {
  if (!card || ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph"))) return;
  if (event.key === "Enter" && event.target.matches("button, a, summary")) return;
  const numbered = /^[1-9]$/.test(event.key) && page.choices.querySelector(`[data-number="${event.key}"]`);
  const button = numbered || { Enter: page.confirm, 0: page.none, ArrowRight: page.skip }[event.key];
  if (button) {
    event.preventDefault();
    if (!event.repeat && !button.hidden) button.click();
  } else if (/^([^\d\s]|Dead|Process)$/u.test(event.key)) {
    page.category.focus();
  }
}

// A text that came before the first fit gets its guesses as soon as there are some.
watchTable((table) => table.has_guesses, async () => {
  const shown = card;
  if (!shown || odds.size || !isShown("label")) return;
  const answer = await orSay(askTable(withQuery("card", { row: shown.row.row })));
  if (!answer || card !== shown) return;
  card = { ...answer.card, is_drawn: shown.is_drawn };
  showText();
});

// The second click of a double-click would land on the next text.
for (const buttons of [page.card, page.actions]) {
  buttons.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.stopPropagation(), true);
}
page.category.addEventListener("keydown", (event) => event.key === "Escape" && page.text.focus());
page.category.onblur = () => document.hasFocus() && finding.close();
page.confirm.onclick = () => save(toConfirm());
page.none.onclick = () => save([]);
page.skip.onclick = () => decide("skip");
page.onlyRandom.onchange = () => load();

register("label", {
  async enter(wish = {}) {
    if (wish.onlyRandom) page.onlyRandom.checked = true;
    await load(wish.row);
    if (isShown("label")) page.text.focus({ preventScroll: true });
  },
  key,
  undone: (undone) => (undone ? show(undone) : load()),
});
