// The parts of a row that both the card and the table's side panel show.

import { counted, h, listed } from "./dom.js";

export function marked(pieces) {
  return pieces.map(([text, strength, meaning]) =>
    strength ? h(`mark.${strength > 0 ? "for" : "against"}`, { title: meaning, "--strength": Math.abs(strength) }, text) : text,
  );
}

export function remarks({ row, copies, is_drawn }) {
  return [
    is_drawn && h("span.tag", { title: "Your label for it measures the accuracy" }, "drawn at random"),
    row.label && h("span.tag.good", {}, `labelled ${listed(row.label)}`),
    row.by === "teacher" && h("span.tag.teacher", {}, `the teacher says ${listed(row.categories ?? [])}`),
    row.sentiment && h("span.tag", {}, row.sentiment),
    copies > 1 && row.excerpt && h("span.tag", {}, `in ${counted(copies, "row")}`),
    row.flag && h("span.flag", { title: row.flag }, row.flag),
  ];
}

export const cellList = (cells) => cells.map(([name, cell]) => [h("dt", { dir: "auto" }, name), h("dd", { dir: "auto" }, cell)]);
