// A list of any length, of which only the rows in sight exist, and the selection in it.

import { h } from "./dom.js";

const PAGE = 100;
const SPARE_ROWS = 12;
const TALLEST = 8_000_000; // pixels: browsers cannot lay out much more, so past it the scroll bar is scaled

export class Grid {
  count = 0;
  active = -1;
  selectedCount = 0;
  #selected = new Uint8Array(0);
  #anchor = 0;
  #pages = new Map();
  #nodes = new Map();

  // `parts` has `cells(row)`, `activated(row)`, `opened(row)` and `selected()`.
  constructor(node, parts) {
    Object.assign(this, { node, parts, window: h("div.window", { role: "presentation" }) });
    this.spacer = node.appendChild(h("div.spacer", { role: "presentation" }, this.window));
    node.onscroll = () => this.#draw();
    node.onkeydown = (event) => this.#key(event);
    node.onclick = (event) => this.#click(event);
    new ResizeObserver(() => this.#draw()).observe(node);
  }

  // `fetch(start, count)` gives those rows.
  show(count, fetch, keepPlace = false) {
    Object.assign(this, { count, fetch, active: -1 });
    this.#selected = new Uint8Array(count);
    this.#anchor = 0;
    this.#nodes.clear();
    this.window.replaceChildren();
    if (!keepPlace) this.node.scrollTop = 0;
    this.select(0, 0, false);
    this.reload();
  }

  // What is on the screen stays until its new content has come.
  reload() {
    this.#pages = new Map();
    this.#draw();
  }

  select(start, stop, isSelected) {
    this.#selected.fill(isSelected, start, stop);
    this.selectedCount = this.#selected.reduce((sum, each) => sum + each, 0);
    this.#draw();
    this.parts.selected();
  }

  // The selection as pairs of a start and a stop; or else the active row.
  get spans() {
    if (!this.selectedCount) return this.active < 0 ? [] : [[this.active, this.active + 1]];
    const spans = [];
    for (let start = this.#selected.indexOf(1); start >= 0; ) {
      const stop = (this.#selected.indexOf(0, start) + 1 || this.count + 1) - 1;
      spans.push([start, stop]);
      start = this.#selected.indexOf(1, stop);
    }
    return spans;
  }

  async rowAt(place) {
    return (await this.#page(place).promise)?.[place % PAGE];
  }

  #page(place) {
    const [pages, number] = [this.#pages, Math.floor(place / PAGE)];
    if (!pages.has(number)) {
      const page = {};
      page.promise = this.fetch(number * PAGE, PAGE).then((rows) => ((page.rows = rows), this.#draw(), rows));
      pages.set(number, page);
    }
    return pages.get(number);
  }

  get #geometry() {
    const height = parseFloat(getComputedStyle(this.node).getPropertyValue("--pitch"));
    const [seen, whole] = [this.node.clientHeight, this.count * height];
    return { height, seen, whole, scale: whole > TALLEST ? (whole - seen) / (TALLEST - seen) : 1 };
  }

  #draw() {
    const { height, seen, whole, scale } = this.#geometry;
    this.spacer.style.height = `${Math.min(whole, TALLEST)}px`;
    const top = this.node.scrollTop * scale;
    const first = Math.max(0, Math.floor(top / height) - SPARE_ROWS);
    const stop = Math.min(this.count, Math.ceil((top + seen) / height) + SPARE_ROWS);
    const places = Array.from({ length: Math.max(0, stop - first) }, (_, at) => first + at);
    const nodes = places.map((place) => this.#line(place));
    // A line that stays in sight is not touched, or the browser would lay it out again.
    for (const [place, node] of this.#nodes) if (place < first || place >= stop) node.remove();
    const firstKept = this.window.firstChild?.place ?? stop;
    this.window.prepend(...nodes.filter(({ place }) => place < firstKept));
    this.window.append(...nodes.filter((node) => !node.isConnected));
    this.#nodes = new Map(places.map((place, at) => [place, nodes[at]]));
    this.window.style.top = `${this.node.scrollTop - top + first * height}px`;
    if (this.#nodes.has(this.active)) this.node.setAttribute("aria-activedescendant", `line-${this.active}`);
    else this.node.removeAttribute("aria-activedescendant");
  }

  #line(place) {
    const properties = { role: "option", id: `line-${place}`, "aria-posinset": place + 1, "aria-setsize": this.count, place };
    const node = this.#nodes.get(place) ?? h("div.line", properties);
    const row = this.#page(place).rows?.[place % PAGE];
    if (row && row !== node.row) node.replaceChildren(h("span.box"), ...this.parts.cells((node.row = row)));
    node.ariaSelected = Boolean(this.#selected[place]);
    node.classList.toggle("active", place === this.active);
    return node;
  }

  async #activate(place, extend) {
    const rangeTo = (end) => [Math.min(this.#anchor, end), Math.max(this.#anchor, end) + 1];
    if (extend) this.#selected.fill(0, ...rangeTo(Math.max(this.active, 0))); // so that a range can shrink
    this.active = place = Math.min(Math.max(place, 0), this.count - 1);
    if (extend) this.select(...rangeTo(place), true);
    else this.#anchor = place;
    const { height, seen, scale } = this.#geometry;
    const top = this.node.scrollTop * scale;
    this.node.scrollTop = Math.min(Math.max(top, (place + 1) * height - seen), place * height) / scale;
    this.#draw();
    this.parts.selected();
    const row = await this.rowAt(place);
    if (row && place === this.active) this.parts.activated(row);
  }

  #click(event) {
    const line = event.target.closest(".line");
    if (!line) return;
    const isTick = event.target.matches(".box") || event.ctrlKey || event.metaKey;
    if (isTick && !event.shiftKey) this.select(line.place, line.place + 1, !this.#selected[line.place]);
    this.#activate(line.place, event.shiftKey);
  }

  #key(event) {
    const screen = Math.floor(this.#geometry.seen / this.#geometry.height);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: screen, PageUp: -screen, Home: -this.count, End: this.count }[event.key];
    if (!this.count) return;
    if (step) this.#activate(this.active + step, event.shiftKey);
    else if (event.key.toLowerCase() === "a" && (event.ctrlKey || event.metaKey)) this.select(0, this.count, true);
    else if (event.key === "Escape") this.select(0, this.count, false);
    else if (event.key === " " && this.active >= 0) this.select(this.active, this.active + 1, !this.#selected[this.active]);
    else if (event.key === "Enter" && this.active >= 0) this.parts.opened();
    else return;
    event.preventDefault();
  }
}
