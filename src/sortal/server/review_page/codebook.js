// The codebook: its tree, new categories, and the form for one of them.

import { STEP, counted, depthOf, figure, fill, h, isWithin, leafOf, lines, offer, page, parentOf, percent } from "./dom.js";
import { pick } from "./finder.js";
import { askTable, orSay, state, watchTable, withQuery } from "./server.js";
import { suggestThemes } from "./themes.js";
import { afterSaving, go, isShown, register } from "./views.js";

let chosen = null; // the path in the form
let saved = ""; // what the form held when it was filled

const entry = () => ({
  path: chosen,
  name: page.categoryName.value,
  parent: page.categoryParent.value || null,
  description: page.categoryDescription.value,
  examples: lines(page.categoryExamples.value),
  always: lines(page.categoryRules.value),
});

function showTree() {
  const { categories } = state.table;
  const largest = Math.max(1, ...categories.map(({ rows }) => rows));
  page.noCategories.hidden = categories.length > 0;
  page.treePanel.hidden = !categories.length;
  page.pickHint.hidden = !categories.length || chosen !== null;
  fill(page.tree, categories.map(({ path, labelled, rows, key }) => {
    const properties = { "data-key": path, "aria-current": path === chosen, "--depth": depthOf(path), "--share": percent(rows / largest), onclick: () => turnTo(path) };
    return h("li", {}, h(`button.${key === null ? "parent" : ""}`, properties,
      h("span.grow", {}, depthOf(path) > 0 && h("span.unseen", {}, `${parentOf(path)}: `), h("bdi", {}, leafOf(path))),
      labelled > 0 && h("small", {}, counted(labelled, "label")),
      h("span.number", {}, figure(rows), h("span.unseen", {}, " rows")),
    ));
  }));
  const rows = categories.find(({ path }) => path === chosen)?.rows ?? 0;
  page.seeRows.textContent = `See its ${counted(rows, "row")}`;
}

async function showForm(path) {
  const book = (await orSay(askTable("codebook"))) ?? [];
  const category = book.find(({ name }) => name === path);
  chosen = category ? path : null;
  page.categoryForm.hidden = !category;
  if (category) {
    const parents = book.filter(({ name }) => !isWithin(name, path)).map(({ name }) => [name, name]);
    offer(page.categoryParent, [["", "Nothing: it is at the top"], ...parents], parentOf(path));
    page.categoryTitle.textContent = page.categoryName.value = leafOf(path);
    page.categoryDescription.value = category.description;
    page.categoryExamples.value = category.examples.join("\n");
    page.categoryRules.value = category.always.join("\n");
    saved = JSON.stringify(entry());
  }
  showTree();
}

const isUnsaved = () => chosen !== null && JSON.stringify(entry()) !== saved;

// False means that it was refused.
async function save() {
  const changed = entry();
  if (!isUnsaved()) return true;
  if (!(await orSay(askTable("codebook/change", changed)))) return false;
  await showForm([changed.parent, changed.name.trim().split(/\s+/).join(" ")].filter(Boolean).join(STEP));
  return true;
}

async function turnTo(path) {
  const before = chosen;
  if (!(await save())) return;
  await showForm(before !== null && isWithin(path, before) && chosen !== null ? chosen + path.slice(before.length) : path);
  page.categoryName.focus();
}

async function merge() {
  const note = "Its labels, examples, rules and subcategories go to the category that you choose.";
  const into = await pick({ title: `Merge “${chosen}” into…`, note, allows: (path) => !isWithin(path, chosen) });
  if (into && (await orSay(askTable("codebook/merge", { path: chosen, target: into[0] })))) showForm(into[0]);
}

async function remove() {
  if (await orSay(askTable("codebook/remove", { path: chosen }))) await showForm(null);
  page.newNames.focus();
}

// Two columns that are pasted from a spreadsheet are names and descriptions.
async function add(event) {
  event.preventDefault();
  const categories = lines(page.newNames.value).map((line) => line.split("\t")).map(([name, description]) => ({ name, description }));
  if (!(await save()) || !(await orSay(askTable("codebook/add", { categories })))) return;
  page.newNames.value = "";
  showForm(chosen);
}

async function load() {
  const [file] = page.codebookFile.files;
  if (file && (await save())) await orSay(askTable(withQuery("codebook/load", { name: file.name }), file));
  page.codebookFile.value = "";
  showForm(chosen);
}

page.addForm.onsubmit = add;
page.newNames.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && add(event));
page.categoryForm.onsubmit = (event) => (event.preventDefault(), save());
page.loadCodebook.onclick = () => page.codebookFile.click();
page.codebookFile.onchange = load;
page.suggestThemes.onclick = afterSaving(() => suggestThemes(null).then(() => showForm(chosen)));
page.splitCategory.onclick = afterSaving(() => suggestThemes(chosen).then(() => showForm(chosen)));
page.merge.onclick = afterSaving(merge);
page.remove.onclick = afterSaving(remove);
page.seeRows.onclick = afterSaving(() => go("rows", { category: chosen }));
addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());

watchTable((table) => table.categories, () => isShown("codebook") && showTree());

register("codebook", {
  async enter(wish) {
    showTree();
    if (await save()) showForm(wish?.category ?? chosen);
  },
  save,
  undone: () => showForm(chosen),
});
