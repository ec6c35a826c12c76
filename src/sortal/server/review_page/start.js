// The start page: a file, and which of its columns to sort.

import { counted, fill, h, offer, page } from "./dom.js";
import { ask, orSay, say, watch, withQuery } from "./server.js";
import { isShown, register } from "./views.js";

let upload = null;
let earlier = [];

const when = (table) => new Date(1000 * table.changed).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
const layout = () => ({ sheet: page.sheet.value.trim() || null, header: page.headerRow.value.trim() || null });

async function enter() {
  page.choosing.hidden = false;
  page.columnsForm.hidden = true;
  const { tables, folder } = await ask("uploads");
  earlier = tables.sort((a, b) => b.changed - a.changed);
  page.earlier.hidden = !earlier.length;
  page.earlierFolder.textContent = `Each is kept, with your work on it, in ${folder}`;
  fill(page.earlierTables, earlier.map((table) => h("li.row", {},
    h("button.link", { onclick: () => open(table.id, { choices: table.choices }) }, table.name),
    h("span.meta.grow", {}, when(table)),
    h("button.danger", { onclick: () => remove(table), "aria-label": `Delete ${table.name}` }, "Delete"),
  )));
}

async function remove(table) {
  if (!confirm(`Delete sortal's copy of ${table.name}, with its codebook and labels? This cannot be undone.`)) return;
  if (await orSay(ask(`uploads/${table.id}/remove`, {}))) orSay(enter());
}

async function take(file) {
  if (!file) return;
  say(`Reading ${file.name}…`);
  upload = await orSay(ask(withQuery("uploads", { name: file.name }), file));
  page.upload.value = "";
  if (!upload) return;
  page.columnsForm.reset();
  page.separatorField.hidden = true;
  page.continuingField.hidden = !earlier.length;
  offer(page.continuing, [["", "Nothing: start afresh"], ...earlier.map((table) => [table.id, `${table.name}, ${when(table)}`])], "");
  await preview();
  page.choosing.hidden = true;
  page.columnsForm.hidden = false;
  page.columnsTitle.focus();
}

async function preview() {
  const table = await ask(`uploads/${upload.id}/preview`, layout()).catch((error) => ({ error, columns: [] }));
  page.open.disabled = page.columns.hidden = Boolean(table.error);
  page.reading.open ||= Boolean(table.error);
  page.preview.classList.toggle("error", Boolean(table.error));
  page.preview.textContent = table.error?.message ?? `${upload.name}${table.part ? `, ${table.part},` : ""} has ${counted(table.rows, "row")}. Tick several columns to read them as one text.`;
  fill(page.columns, table.columns.map(({ name, samples }) => h("label.column", {},
    h("input", { type: "checkbox", value: name, checked: table.text.includes(name) }),
    h("b", { dir: "auto" }, name),
    h("span.meta", {}, samples.map((sample) => h("span", { dir: "auto" }, sample)), !samples.length && "empty"),
  )));
  offer(page.labelColumn, [["", "None"], ...table.columns.map(({ name }) => [name, name])], table.label ?? "");
  say("");
}

async function open(id, request) {
  say("Opening the table…");
  page.startView.inert = true;
  if (await orSay(ask(`uploads/${id}/open`, request))) say("");
  page.startView.inert = false;
}

watch(({ teacher }) => teacher, ({ teacher }) => {
  page.privacy.textContent = teacher ? `Its texts may be sent to the teacher, ${teacher}.` : "It stays on this computer.";
});

page.columnsForm.onsubmit = (event) => {
  event.preventDefault();
  const text = [...page.columns.querySelectorAll(":checked")].map((box) => box.value);
  if (!text.length) return say("Tick the column that has the texts.", true);
  if (text.includes(page.labelColumn.value)) return say("One column cannot hold both the texts and their labels.", true);
  const multi_label = page.multiLabel.checked ? page.separator.value || ";" : null;
  const choices = { text, label: page.labelColumn.value || null, multi_label, sentiment: page.sentiment.checked, ...layout() };
  open(upload.id, { choices, continuing: page.continuing.value || null });
};

page.continuing.onchange = () => {
  const choices = earlier.find((table) => table.id === page.continuing.value)?.choices;
  if (!choices) return;
  page.sentiment.checked = choices.sentiment;
  page.multiLabel.checked = Boolean(choices.multi_label);
  page.separator.value = choices.multi_label ?? ";";
  page.multiLabel.onchange();
};
page.multiLabel.onchange = () => (page.separatorField.hidden = !page.multiLabel.checked);
page.sheet.onchange = page.headerRow.onchange = preview;
page.reading.onkeydown = (event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault(); // the columns are to be read again, not opened
  preview();
};
page.chooseFile.onclick = () => page.upload.click();
page.upload.onchange = () => take(page.upload.files[0]);
page.otherFile.onclick = () => orSay(enter());

// A file that is dropped anywhere else would take the browser away from the page.
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  if (isShown("start")) take(event.dataTransfer.files[0]);
});

register("start", { enter: () => orSay(enter()) });
