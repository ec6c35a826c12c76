// Themes that sortal suggests: for the whole table, or as the parts of one category.

import { counted, fill, h, lines, page } from "./dom.js";
import { askTable, state } from "./server.js";

let under = null;
let offered = [];
let requests = 0;

// Settles when the dialog closes.
export function suggestThemes(path) {
  under = path;
  page.themesForm.reset();
  page.themesTitle.textContent = path ? `Split “${path}”` : state.table.categories.length ? "Themes that the codebook lacks" : "Suggested themes";
  page.ownPartsField.hidden = !path;
  page.themesDialog.showModal();
  find();
  return new Promise((resolve) => (page.themesDialog.onclose = resolve));
}

function note(text, isError = false) {
  page.themesNote.textContent = text;
  page.themesNote.classList.toggle("error", isError);
}

async function find() {
  const request = ++requests;
  show([], true);
  note("Reading the texts…");
  const answer = await askTable("themes", { under, count: page.themeCount.valueAsNumber || null }).catch((error) => error);
  if (request !== requests) return;
  show(answer.themes ?? [], false);
  if (!answer.themes) note(answer.message, true);
  else if (!offered.length) note("No further theme stands out. Give a number to look for that many.");
  else note(`Untick what you do not want, and change any name.${under ? " The parts go under the category, which keeps its labels." : ""}`);
}

function show(themes, isWaiting) {
  page.themesBar.hidden = !isWaiting;
  page.findThemes.disabled = isWaiting;
  offered = themes.map((theme) => ({
    theme,
    box: h("input", { type: "checkbox", checked: true, "aria-label": `Take ${theme.name}` }),
    field: h("input", { value: theme.name, dir: "auto", "aria-label": `Name for ${theme.name}` }),
  }));
  fill(page.themes, offered.map(({ theme, box, field }) => h("li", {},
    h("p.row", {}, box, field, theme.size !== null && h("span.meta", {}, counted(theme.size, "text"))),
    theme.examples.slice(0, 2).map((example) => h("q.meta", { dir: "auto" }, example)),
  )));
}

page.themesForm.onsubmit = (event) => {
  event.preventDefault();
  const taken = offered.filter(({ box }) => box.checked).map(({ theme, field }) => ({ ...theme, name: field.value }));
  const categories = [...taken, ...lines(page.ownParts.value).map((name) => ({ name }))];
  askTable("codebook/add", { categories, under }).then(() => page.themesDialog.close(), (error) => note(error.message, true));
};
page.findThemes.onclick = find;
page.themeCount.addEventListener("keydown", (event) => event.key === "Enter" && (event.preventDefault(), find()));
page.cancelThemes.onclick = () => page.themesDialog.close();
