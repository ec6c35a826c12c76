// Users' words reach the page as text nodes only, never as markup.

const KEYS = 9;
const LONG_TEXT = 400;
const POLL_MILLISECONDS = 700;
const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((node) => [node.id, node]));

let card = null;
let progress = null;
let ticked = new Set(); // the categories chosen so far, where a text may have several
let busy = false;
let poll = 0;

const percent = (share) => `${Math.round(100 * share)}%`;
const figure = (count) => count.toLocaleString("en");
const listed = (names) => names.join(", ") || "none of the categories";

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function say(text, isError = false) {
  page.message.textContent = text;
  page.message.classList.toggle("error", isError);
}

async function ask(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("Not saved: sortal has stopped. Start it again; your earlier labels are safe.");
  });
  const answer = await response.json().catch(() => ({ detail: "sortal failed. Its terminal says why." }));
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

// A key pressed before the next text is on the screen is dropped, so that no text is labelled unseen.
async function move(path, body, confirmation = "") {
  if (busy) return;
  busy = true;
  try {
    const answer = await ask(path, body);
    showProgress(answer.progress);
    showCard(answer.card);
    say(confirmation);
  } catch (error) {
    say(error.message, true);
  } finally {
    busy = false;
  }
}

function showCard(next) {
  card = next;
  page.card.hidden = page.skip.disabled = !card;
  page.done.hidden = Boolean(card);
  page.confirm.hidden = !card || !progress.multi_label;
  if (!card) return;
  const likely = card.choices.filter(([, share]) => progress.multi_label && share > 0.5).map(([name]) => name);
  ticked = new Set(card.label ?? likely);
  page.place.textContent = `Row ${card.number}`;
  page.remark.textContent = card.label ? `labelled ${listed(card.label)}` : card.review;
  page.text.replaceChildren(...card.pieces.map(piece));
  page.text.classList.toggle("long", page.text.textContent.length > LONG_TEXT || page.text.textContent.split("\n").length > 5);
  page.text.scrollTop = 0;
  leaveFields();
}

function piece([text, strength, meaning]) {
  if (!strength) return text;
  const mark = element("mark", { className: strength > 0 ? "for" : "against", title: meaning }, text);
  mark.style.setProperty("--strength", Math.abs(strength));
  return mark;
}

function showChoices() {
  const typed = page.category.value.trim();
  const isTyped = ([name]) => name.toLowerCase() === typed.toLowerCase();
  const matches = card.choices.filter(([name]) => name.toLowerCase().includes(typed.toLowerCase()));
  matches.sort((a, b) => isTyped(b) - isTyped(a));
  const shown = matches.filter(([name], at) => at < KEYS || ticked.has(name));
  const keyAt = (at) => (typed ? (at ? "" : "Enter") : at < KEYS ? String(at + 1) : "");
  const buttons = shown.map(([name, share], at) => choice(name, name, share, keyAt(at)));
  if (typed && !matches.some(isTyped)) buttons.push(choice(typed, `Add the category “${typed}”`, null, keyAt(shown.length)));
  page.choices.replaceChildren(...buttons);
  page.choices.classList.toggle("many", !typed && buttons.length > 5);
}

function choice(name, caption, share, key) {
  const parts = [key && element("kbd", {}, key), element("span", {}, caption), share === null ? "" : element("small", {}, percent(share))];
  const button = element("button", { onclick: () => choose(name), ariaPressed: ticked.has(name) }, ...parts);
  button.style.setProperty("--share", percent(share));
  return button;
}

function choose(name) {
  if (!progress.multi_label) return save([name]);
  if (!ticked.delete(name)) ticked.add(name);
  if (!card.choices.some(([known]) => known === name)) card.choices.push([name, null]);
  leaveFields();
}

function save(categories) {
  move("label", { row: card.row, categories }, `Saved row ${card.number} as ${listed(categories)}.`);
}

function leaveFields() {
  document.activeElement.blur();
  page.category.value = "";
  page.found.hidden = true;
  if (card) showChoices();
}

function showProgress(next) {
  progress = next;
  document.title = `${progress.file} · sortal review`;
  page.file.textContent = progress.file;
  page.export.title = `Write the sorted table to ${progress.output}`;
  page.labelled.textContent = figure(progress.labelled);
  page.rows.textContent = figure(progress.rows);
  page.undo.disabled = !progress.can_undo;
  const moved = progress.moved === null ? "" : ` The last refit changed ${(100 * progress.moved).toFixed(1)}% of the guesses.`;
  page.model.textContent = progress.notice || (progress.fitting ? "Learning…" : "Up to date.") + moved;
  const largest = Math.max(1, ...progress.categories.map(([, labelled, guessed]) => labelled + guessed));
  const rows = progress.categories.map(([name, ...counts]) => {
    const row = element("tr", {}, element("th", {}, name), ...counts.map((count) => element("td", {}, figure(count))));
    row.style.setProperty("--share", percent((counts[0] + counts[1]) / largest));
    return row;
  });
  page.totals.replaceChildren(...rows);
  clearTimeout(poll);
  if (progress.fitting) poll = setTimeout(refreshProgress, POLL_MILLISECONDS);
}

async function refreshProgress() {
  const before = progress;
  const answer = await ask("progress").catch(() => null);
  if (answer && progress === before) showProgress(answer);
}

async function search() {
  const query = page.search.value;
  page.found.hidden = !query.trim();
  const found = await ask(`search?${new URLSearchParams({ query })}`).catch((error) => say(error.message, true));
  if (!found || query !== page.search.value) return;
  const count = found.count === 1 ? "1 text" : `${figure(found.count)} texts`;
  const rows = found.rows.map(({ row, text, label }) =>
    element("button", { onclick: () => move(`card?row=${row}`) }, element("span", {}, text), element("small", {}, label ? listed(label) : "")),
  );
  const cut = found.count > rows.length ? `; the first ${rows.length}:` : "";
  page.found.replaceChildren(element("p", { className: "meta" }, count + cut), ...rows);
}

async function exportTable() {
  page.export.disabled = true;
  page.export.textContent = "Exporting…";
  try {
    const { path, sorted } = await ask("export", {});
    say(sorted ? `Exported the sorted table to ${path}.` : `Exported the labels to ${path}. Nothing can be sorted yet.`);
  } catch (error) {
    say(error.message, true);
  }
  page.export.disabled = false;
  page.export.textContent = "Export";
}

// In a field, Enter takes the first button of its list, and the arrows walk the list.
function walk(event, field, list) {
  const stops = [field, ...list.querySelectorAll("button")];
  const at = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (at < 0 || !field.value.trim()) return;
  if (step) stops.at((at + step) % stops.length).focus();
  else if (event.key === "Enter" && at === 0) stops[1]?.click();
  else return;
  event.preventDefault();
}

const shortcuts = {
  s: () => page.skip.click(),
  u: () => page.undo.click(),
  c: () => page.category.focus(),
  "/": () => page.search.select(),
  enter: () => page.confirm.hidden || page.confirm.click(),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Escape") return leaveFields();
  walk(event, page.search, page.found);
  walk(event, page.category, page.choices);
  if (event.target.matches("input") || (event.key === "Enter" && event.target.matches("button"))) return;
  const numbered = card && /^[1-9]$/.test(event.key) && page.choices.children[event.key - 1];
  const action = numbered ? () => numbered.click() : shortcuts[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
});
document.addEventListener("click", (event) => {
  if (!page.searching.contains(event.target)) page.found.hidden = true;
});

page.confirm.onclick = () => save([...ticked]);
page.skip.onclick = () => move("skip", { row: card.row }, `Skipped row ${card.number}.`);
page.undo.onclick = () => move("undo", {}, "Undone.");
page.export.onclick = exportTable;
page.category.oninput = showChoices;
page.search.oninput = page.search.onfocus = search;
move("card");
