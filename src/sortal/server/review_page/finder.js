// Finding a category by typing any of its words.

import { fill, h, leafOf, page, pathName, percent } from "./dom.js";
import { state } from "./server.js";

const MOST_SHOWN = 200;

const plain = (text) => text.normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, "").toLowerCase();
const tidy = (text) => text.trim().split(/\s+/).join(" ");

// 0 is the best match; undefined is none.
function rank(path, typed) {
  const [whole, own, words] = [plain(path), plain(leafOf(path)), plain(typed).split(" ")];
  if (path.toLowerCase() === typed.toLowerCase()) return 0;
  if (!words.every((word) => whole.includes(word))) return undefined;
  if (own === words.join(" ")) return 1;
  const starts = own.split(/[^\p{L}\p{N}]+/u);
  if (words.every((word) => starts.some((start) => start.startsWith(word)))) return 2;
  return words.every((word) => own.includes(word)) ? 3 : 4;
}

// Enter takes the marked category. A new one is never marked unasked, so a slip of the keys cannot make it.
// `rules` has `choose(path, isNew)`, and may have `odds()`, `allows(path)`, `mayAdd` and `toggled(isOpen)`.
export function finder(field, list, rules) {
  let options = [];
  let marked = -1;
  Object.assign(field, { role: "combobox", ariaAutoComplete: "list", autocomplete: "off", maxLength: 200, dir: "auto" });
  Object.assign(list, { role: "listbox", ariaLabel: "Categories", className: "options", tabIndex: -1 });
  field.setAttribute("aria-controls", list.id);

  function open() {
    const [typed, odds] = [tidy(field.value), rules.odds?.() ?? {}];
    const share = (path) => (Object.hasOwn(odds, path) ? odds[path] : undefined);
    options = state.table.categories
      .filter(({ path }) => rules.allows?.(path) ?? true)
      .map(({ path, key }) => ({ path, isParent: key === null, rank: typed ? rank(path, typed) : 0 }))
      .filter((option) => option.rank !== undefined);
    if (typed) options.sort((a, b) => a.rank - b.rank || a.isParent - b.isParent || (share(b.path) ?? 0) - (share(a.path) ?? 0));
    options = options.slice(0, MOST_SHOWN);
    const first = typed && options.length ? 0 : -1;
    if (typed && rules.mayAdd && options[0]?.rank !== 0) options.push({ path: typed, isNew: true });
    fill(list, options.map((option, at) => h("li", { role: "option", id: `${list.id}-${at}`, onclick: (event) => event.detail < 2 && take(option) },
      option.isNew ? [h("span", {}, `Add the category “${option.path}”`), h("kbd", {}, "Shift+Enter")] : pathName(option.path),
      share(option.path) !== undefined && h("small", {}, percent(share(option.path))),
    )));
    setOpen(true);
    mark(first);
  }

  function setOpen(isOpen) {
    list.hidden = !isOpen;
    field.ariaExpanded = isOpen;
    rules.toggled?.(isOpen);
  }

  function close() {
    field.value = "";
    mark(-1);
    setOpen(false);
  }

  function mark(at) {
    marked = at;
    [...list.children].forEach((node, place) => (node.ariaSelected = place === at));
    if (at < 0) return field.removeAttribute("aria-activedescendant");
    field.setAttribute("aria-activedescendant", list.children[at].id);
    list.children[at].scrollIntoView({ block: "nearest" });
  }

  function take(option) {
    if (!option) return;
    close();
    rules.choose(option.path, Boolean(option.isNew));
  }

  field.oninput = field.onclick = open;
  list.onmousedown = (event) => event.preventDefault(); // the field keeps the focus
  field.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (list.hidden) return step && open();
    if (step) mark(Math.min(Math.max(marked + step, 0), options.length - 1));
    else take(event.shiftKey ? options.find((option) => option.isNew) : options[marked]);
  };
  close();
  return { open, close };
}

// The dialog that asks for a category, or for several.

const picking = { mayAdd: false, choose: (path) => picked(path) };
const picker = finder(page.pickField, page.pickList, picking);
let picked = () => {};

// Gives the chosen paths, or null.
export function pick({ title, note = "", several = false, mayAdd = false, allows }) {
  return new Promise((resolve) => {
    const chosen = new Set();
    const finish = () => (resolve([...chosen]), page.pickDialog.close());
    const show = () => {
      const remove = (path) => (chosen.delete(path), show(), page.pickField.focus());
      fill(page.picked, [...chosen].map((path) => h("button.chip", { type: "button", onclick: () => remove(path) }, `${path} ✕`)));
      page.pickSave.textContent = chosen.size ? "Save" : "Save as none of the categories";
      picker.open();
    };
    picked = (path) => (chosen.add(path), several ? show() : finish());
    Object.assign(picking, { mayAdd, allows });
    page.pickTitle.textContent = title;
    page.pickNote.textContent = note;
    page.pickSave.hidden = page.picked.hidden = !several;
    page.pickSave.onclick = finish;
    page.pickDialog.onclose = () => resolve(null);
    page.pickField.value = "";
    page.pickDialog.showModal();
    show();
  });
}
