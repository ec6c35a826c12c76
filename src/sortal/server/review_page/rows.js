// The table of all rows, what can be done to a selection, and the row that is being read.

import { counted, figure, fill, h, leafOf, page, pathName, percent } from "./dom.js";
import { narrow, onFilter, query, setFilters } from "./filters.js";
import { pick } from "./finder.js";
import { Grid } from "./grid.js";
import { askTable, orSay, state, watchTable, withQuery } from "./server.js";
import { cellList, marked, remarks } from "./text.js";
import { go, isShown, register } from "./views.js";

const BY = { label: ["good", "label"], file: ["good", "in file"], teacher: ["teacher", "teacher"] };

let listing = null;
let requests = 0;
let reading = null; // the card in the side panel

const grid = new Grid(page.grid, { cells, activated: ({ row }) => read(row), opened: recode, selected: showSelection });

function cells({ number, excerpt, categories, by, confidence, flag, sentiment }) {
  const names = (categories ?? []).map((path) => (categories.length > 1 ? h("span.tag", { title: path }, leafOf(path)) : pathName(path)));
  const sure = by in BY ? h(`span.tag.${BY[by][0]}`, {}, BY[by][1]) : confidence === null ? "" : percent(confidence);
  return [
    h("span.number", {}, String(number)),
    h("span.excerpt", { dir: "auto" }, excerpt),
    h("span.names", {}, names),
    h("span.sure", {}, h("span", {}, flag && h("span.flag", { title: flag, role: "img", "aria-label": flag }), sure), sentiment && h("small", { title: sentiment }, sentiment)),
  ];
}

async function list(keepPlace = false) {
  const request = ++requests;
  page.grid.ariaBusy = true;
  const answer = await orSay(askTable("listings", query()));
  if (request !== requests) return;
  page.grid.ariaBusy = false;
  if (!answer) return;
  listing = answer;
  page.noRows.hidden = listing.count > 0;
  page.refresh.hidden = true;
  grid.show(listing.count, (start, count) => orSay(askTable(withQuery(`listings/${answer.number}`, { start, count }))), keepPlace);
  showCard(null);
}

function showSelection() {
  const { count, selectedCount } = grid;
  page.listed.textContent = selectedCount ? `${figure(selectedCount)} of ${counted(count, "row")} selected` : counted(count, "row");
  page.selectAll.checked = selectedCount > 0 && selectedCount === count;
  page.selectAll.indeterminate = selectedCount > 0 && selectedCount < count;
  page.accept.disabled = page.recode.disabled = page.unlabel.disabled = !selectedCount && grid.active < 0;
}

async function read(row) {
  const [request, active] = [requests, grid.active];
  const answer = await orSay(askTable(withQuery("card", { row })));
  if (answer && request === requests && active === grid.active) showCard(answer.card);
}

function showCard(card) {
  reading = card;
  page.detailHint.hidden = Boolean(card);
  page.detailBody.hidden = !card;
  page.detail.classList.toggle("empty", !card);
  if (!card) return;
  page.detailPlace.textContent = `Row ${card.row.number}`;
  page.asExample.hidden = !card.row.categories?.length || !card.row.excerpt;
  page.asExample.title = `Add this text to the examples of ${card.row.categories?.join(", ")}`;
  fill(page.detailRemark, remarks(card));
  fill(page.detailText, marked(card.pieces));
  fill(page.detailCells, cellList(card.cells));
}

async function change(verb, more, [{ number }, spans] = [listing, grid.spans]) {
  if (await orSay(askTable(`listings/${number}/${verb}`, { spans, ...more }))) grid.select(0, grid.count, false);
  page.grid.focus();
}

async function recode() {
  const [title, selection] = [`Recode ${counted(grid.selectedCount || 1, "row")} as…`, [listing, grid.spans]];
  const categories = await pick({ title, several: state.table.multi_label, mayAdd: true });
  if (categories) change("label", { categories, may_add: true }, selection);
}

function addExample() {
  const examples = [reading.pieces.map(([text]) => text).join("")];
  orSay(askTable("codebook/add", { categories: reading.row.categories.map((name) => ({ name, examples })) }));
}

// Rows keep their places and their guesses until the person asks for newer ones.
watchTable((table) => table.fit, ({ fit }) => {
  if (!listing || !isShown("rows")) return;
  if (listing.fit === null && !grid.selectedCount) list(true);
  else page.refresh.hidden = fit === listing.fit;
});

watchTable((table) => table.revision, () => {
  if (!listing || !isShown("rows")) return;
  grid.reload();
  if (reading) read(reading.row.row);
});

onFilter(list);
page.selectAll.onchange = () => grid.select(0, grid.count, page.selectAll.checked);
page.refresh.onclick = () => list(true);
page.accept.onclick = () => change("accept");
page.recode.onclick = recode;
page.unlabel.onclick = () => change("label", { categories: null });
page.likeThis.onclick = () => narrow({ caption: `Like row ${reading.row.number}`, query: { like: reading.row.row } });
page.labelThis.onclick = () => go("label", { row: reading.row.row });
page.asExample.onclick = addExample;

register("rows", { enter: (wish) => (wish ? setFilters(wish) : list(true)) });
