// The filters above the table of rows.

import { depthOf, figure, leafOf, offer, page } from "./dom.js";
import { askTable, orSay, watchTable, withQuery } from "./server.js";

const ANY = "\n"; // no category or cell can be this
const TYPING_MILLISECONDS = 150;

let narrowing = {}; // a filter that came from elsewhere on the page: its `caption`, and its part of the `query`
let changed = () => {};
let timer = 0;

export function onFilter(listener) {
  changed = listener;
}

export function query() {
  const column = page.byColumn.value || null;
  return {
    search: page.search.value,
    category: page.byCategory.value === ANY ? null : page.byCategory.value,
    show: page.show.value,
    sentiment: page.bySentiment.value || null,
    column,
    equals: page.equalsField.hidden || page.equals.value === ANY ? null : page.equals.value,
    contains: page.containsField.hidden ? "" : page.contains.value,
    order: page.order.value,
    ...narrowing.query,
  };
}

export function setFilters({ category = ANY, show = "all", order = "row", sentiment = "", ...narrowed }) {
  page.filters.reset();
  page.equalsField.hidden = page.containsField.hidden = true;
  [page.byCategory.value, page.show.value, page.order.value, page.bySentiment.value] = [category, show, order, sentiment];
  narrow(narrowed);
}

export function narrow(next) {
  narrowing = next;
  page.narrowed.hidden = !next.caption;
  page.narrowed.textContent = `${next.caption} ✕`;
  page.order.disabled = next.query?.like !== undefined;
  announce();
}

function announce() {
  const { search, category, show, sentiment, column } = query();
  page.clearFilters.hidden = !(search || category !== null || show !== "all" || sentiment || column || narrowing.caption);
  changed();
}

async function offerValues() {
  const column = page.byColumn.value;
  page.equalsField.hidden = page.containsField.hidden = true;
  const answer = column && (await orSay(askTable(withQuery("values", { column }))));
  if (answer && column === page.byColumn.value) {
    const values = (answer.values ?? []).map(([cell, count]) => [cell, `${cell || "(blank)"} (${figure(count)})`]);
    offer(page.equals, [[ANY, "Anything"], ...values], ANY);
    page.contains.value = "";
    page[answer.values ? "equalsField" : "containsField"].hidden = false;
  }
  announce();
}

watchTable((table) => table.categories.map(({ path }) => path), ({ categories }) => {
  const indented = categories.map(({ path }) => [path, " ".repeat(depthOf(path)) + leafOf(path)]);
  offer(page.byCategory, [[ANY, "Any"], ...indented, ["", "(no category)"]], page.byCategory.length ? undefined : ANY);
});

watchTable((table) => [table.columns, table.answer_columns], ({ columns, answer_columns }) => {
  offer(page.byColumn, [["", "Any"], ...columns.map((name) => [name, name])]);
  page.columnField.hidden = !columns.length;
  page.sentimentField.hidden = !answer_columns.includes("sentiment");
  page.showTeacher.hidden = !answer_columns.includes("answered_by");
});

page.filters.oninput = ({ target }) => {
  clearTimeout(timer);
  timer = setTimeout(target === page.byColumn ? offerValues : announce, target.matches("input") ? TYPING_MILLISECONDS : 0);
};
page.filters.onsubmit = (event) => event.preventDefault();
page.search.addEventListener("keydown", (event) => ["Enter", "ArrowDown"].includes(event.key) && page.grid.focus());
page.narrowed.onclick = () => narrow({});
page.clearFilters.onclick = () => setFilters({});
