// The panel beside the card: how far the work has come.

import { counted, depthOf, figure, fill, h, leafOf, page, percent, range } from "./dom.js";
import { watchTable } from "./server.js";
import { go } from "./views.js";

function line(name, { path: category, labelled, rows, key }, total) {
  const link = h("button.link.quiet", { "data-key": category, dir: "auto", onclick: () => go("rows", { category }) }, name);
  return h(`tr.${key === null ? "parent" : ""}`, { "--share": percent(rows / total), "--depth": depthOf(category) },
    h("th", { scope: "row" }, link), h("td", {}, labelled === undefined ? "" : figure(labelled)), h("td", {}, figure(rows)),
  );
}

watchTable((table) => [table.categories, table.without_category], ({ categories, without_category }) => {
  const largest = Math.max(1, without_category, ...categories.map(({ rows }) => rows));
  fill(page.totals,
    categories.map((category) => line(leafOf(category.path), category, largest)),
    without_category > 0 && line("(no category)", { path: "", rows: without_category }, largest),
  );
});

watchTable((table) => [table.labelled, table.accuracy, table.sample, table.fitting, table.moved, table.notice], (table) => {
  page.labelled.textContent = figure(table.labelled);
  page.rowCount.textContent = figure(table.rows);
  const missing = table.fewest_tested - table.sample;
  if (table.accuracy) page.accuracyLink.textContent = `About ${percent(table.accuracy[0])} right (${range(table.accuracy)})`;
  else page.accuracyLink.textContent = missing > 0 ? `Accuracy shows after ${counted(missing, "more random row")}` : "Accuracy is being measured";
  const moved = table.moved === null ? "" : ` The last refit changed ${(100 * table.moved).toFixed(1)}% of the guesses.`;
  page.model.textContent = table.fitting ? "Learning…" : table.notice || `Up to date.${moved}`;
});
