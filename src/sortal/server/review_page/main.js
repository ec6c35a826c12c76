// The frame around the views: the header, notices, progress, and the keys that work everywhere.

import "./card.js";
import "./codebook.js";
import "./counts.js";
import "./quality.js";
import "./results.js";
import "./rows.js";
import "./start.js";
import { counted, fill, h, page } from "./dom.js";
import { ask, askTable, download, orSay, poll, say, state, watch, watchTable } from "./server.js";
import { afterSaving, currentView, followAddress, go } from "./views.js";

const dismissed = new Set();

watch(({ table }) => table?.sitting ?? "", ({ table }) => {
  page.tabs.hidden = page.tools.hidden = !table;
  page.file.textContent = table?.name ?? "";
  document.title = table ? `${table.name} · sortal` : "sortal";
  page.close.hidden = Boolean(table?.output);
  page.export.textContent = table?.output ? "Export" : "Download";
  page.export.title = table?.output ? `Write the sorted table to ${table.output}` : "Download the sorted table";
  followAddress();
});

watchTable((table) => [table.undo, table.redo], (table) => {
  for (const [name, verb] of [["undo", "Undo"], ["redo", "Redo"]]) {
    page[name].disabled = !table[name];
    page[name].title = table[name] ? `${verb}: ${table[name]}` : "";
  }
});

watch(({ tasks }) => tasks, ({ tasks }) => {
  const [description, share] = tasks.at(-1) ?? [];
  page.work.hidden = !description;
  page.workName.textContent = `${description}…`;
  for (const bar of document.querySelectorAll("progress")) share ? (bar.value = share) : bar.removeAttribute("value");
});

watch(({ notices, table }) => [notices, table?.notice, table?.advice, table?.clashes, table?.teacher_to_ask, table?.teacher_fault], showNotices);

function showNotices({ notices, table }) {
  const all = [...notices, table?.categories.length ? table.notice : "", table?.advice].filter(Boolean).map((text) => [text]);
  if (table?.clashes) {
    const button = h("button.link", { onclick: () => go("rows", { show: "clashing" }) }, "Show them");
    all.push([`The file and this page have different labels for ${counted(table.clashes, "row")}.`, button]);
  }
  if (table?.teacher_to_ask) {
    const button = h("button.link", { onclick: afterSaving(() => orSay(askTable("teacher", {}))) }, "Ask the teacher");
    all.push([table.teacher_fault || `Once your categories are ready, ${table.teacher_to_ask} can sort some rows into them.`, button]);
  }
  const dismiss = (text) => (dismissed.add(text), showNotices(state));
  const notice = ([text, button]) =>
    h("p", {}, h("span", {}, text, " ", button), h("button.link", { onclick: () => dismiss(text) }, "Dismiss"));
  fill(page.notices, all.filter(([text]) => !dismissed.has(text)).map(notice));
}

async function travel(direction) {
  const answer = await orSay(askTable(direction, {}));
  if (answer) currentView().undone?.(answer.card);
}

async function exportTable() {
  page.export.disabled = true;
  say("Exporting…");
  await orSay(state.table.output ? askTable("export", {}) : download("sorted.xlsx"));
  page.export.disabled = false;
}

page.undo.onclick = afterSaving(() => travel("undo"));
page.redo.onclick = afterSaving(() => travel("redo"));
page.close.onclick = afterSaving(() => orSay(ask("close", {})));
page.export.onclick = afterSaving(exportTable);
for (const button of document.querySelectorAll("[data-download]")) {
  button.onclick = afterSaving(() => orSay(download(button.dataset.download)));
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (!state.table || isTyping || event.defaultPrevented || document.querySelector("dialog[open]")) return;
  const key = event.key.toLowerCase();
  const hasControl = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (hasControl && (key === "z" || key === "y")) {
    event.preventDefault();
    if (!event.repeat) page[key === "y" || event.shiftKey ? "redo" : "undo"].click();
  } else if (key === "/" && !hasControl) {
    event.preventDefault();
    go("rows");
    page.search.focus();
    page.search.select();
  } else {
    currentView().key?.(event);
  }
});

poll();
