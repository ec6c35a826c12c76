// Building the page. Users' words reach it as text nodes only, never as markup.

export const STEP = " > ";
export const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((node) => [node.id, node]));

export const percent = (share) => `${Math.round(100 * share)}%`;
export const figure = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
export const range = ([, low, high]) => `${Math.round(100 * low)} to ${percent(high)}`;
export const listed = (names) => names.join(", ") || "none of the categories";
export const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

export const leafOf = (path) => path.split(STEP).at(-1);
export const parentOf = (path) => path.split(STEP).slice(0, -1).join(STEP);
export const depthOf = (path) => path.split(STEP).length - 1;
export const isWithin = (path, branch) => path === branch || path.startsWith(branch + STEP);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

// `h("td.number", { title }, child)`. A property that starts with "--" is a variable for the style sheet.
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (name.includes("-") || name === "role") node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...present(children));
  return node;
}

// Replaces a node's children. If one with a `data-key` had the focus, its successor gets it.
export function fill(node, ...children) {
  const key = node.contains(document.activeElement) ? document.activeElement.dataset.key : undefined;
  node.replaceChildren(...present(children));
  if (key !== undefined) node.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

// `options` are pairs of a value and its caption. The choice is kept if it is still there.
export function offer(select, options, chosen = select.value) {
  fill(select, options.map(([value, caption]) => h("option", { value }, caption)));
  select.value = options.some(([value]) => value === chosen) ? chosen : (options[0]?.[0] ?? "");
}

export function pathName(path) {
  return h("span.path", {}, depthOf(path) > 0 && h("small", {}, h("bdi", {}, parentOf(path)), " › "), h("bdi", {}, leafOf(path)));
}

export function tableOf(headings, rows) {
  const head = h("thead", {}, h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading))));
  const body = rows.map(([name, ...cells]) => h("tr", {}, h("th", { scope: "row" }, name), cells.map((cell) => h("td", {}, cell))));
  return h("div.scrolls", { tabIndex: 0 }, h("table.ruled", {}, head, h("tbody", {}, body)));
}
