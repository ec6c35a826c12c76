// How good is it, and can I stop?

import { counted, figure, fill, h, page, pathName, percent, range, tableOf } from "./dom.js";
import { askTable, orSay, state } from "./server.js";
import { go, isShown, register } from "./views.js";

const POLL_MILLISECONDS = 1000;

let timer = 0;
let shown = "";

const points = (share) => `${share < -0.005 ? "−" : share >= 0.005 ? "+" : ""}${Math.abs(Math.round(100 * share))}`;
const panel = (question, answer, ...rest) => h("div.panel.stack", {}, h("h2", {}, question), h("p.figure", {}, answer), rest);
const bar = ([value, low, high]) => h("div.estimate", { "aria-hidden": true, "--value": percent(value), "--low": percent(low), "--high": percent(high) });

async function refresh() {
  clearTimeout(timer);
  const answer = await orSay(askTable("quality"));
  if (!answer || !isShown("quality")) return;
  const { check, pending, notice } = answer;
  const isMeasuring = pending && state.table.sample >= state.table.fewest_tested;
  page.qualityNote.textContent = notice || (isMeasuring ? "Measuring with your latest changes…" : "More random rows narrow the ranges.");
  if (pending) timer = setTimeout(refresh, POLL_MILLISECONDS);
  const now = JSON.stringify([check, isMeasuring, state.table.sample]);
  if (now === shown) return;
  shown = now;
  fill(page.verdicts, check ? [accuracy(check), gain(check)] : tooFew(isMeasuring));
  page.weak.hidden = !check;
  if (check) fill(page.weak, categories(check));
}

function tooFew(isMeasuring) {
  const { sample, fewest_tested } = state.table;
  const why = `You have labelled ${counted(sample, "random row")}. A first figure takes ${fewest_tested}, and one within about ten points takes 100.`;
  return panel("How good is it?", isMeasuring ? "Measuring…" : "Not known yet", h("p", {}, why));
}

function accuracy({ accuracy, tested, top_level }) {
  const what = state.table.multi_label ? "exactly the categories" : "the category";
  return panel("How good is it?", `About ${percent(accuracy[0])} right`, bar(accuracy),
    h("p", {}, `That many rows get ${what} that you would give them. The range is ${range(accuracy)}, from ${counted(tested, "random row")}.`),
    top_level && h("p", {}, `The top level alone is right for ${percent(top_level[0])} (${range(top_level)}).`),
  );
}

function gain({ curve, gain: [value, low, high], labels_help }) {
  const [[half], [all]] = curve;
  const [answer, advice] = {
    yes: ["Yes, keep going", "Doubling your labels again is likely to help too, though by less."],
    probably: ["Probably", "It may be chance: more random rows will settle it."],
    "probably not": ["Probably not much", "Describing the weak categories may do more. More random rows will settle it."],
    no: ["Hardly: you can stop", "To do better, describe the weak categories, or merge those that are mixed up."],
    unknown: ["Too soon to tell", "More random rows will settle it."],
  }[labels_help];
  return panel("Do labels still help?", answer,
    curve.map(([labels, estimate]) => h("div.curve.meta", {}, h("span", {}, counted(labels, "label")), bar(estimate), h("span", {}, percent(estimate[0])))),
    h("p", {}, `Going from ${figure(half)} to ${counted(all, "label")} made a difference of ${points(value)} points (${points(low)} to ${points(high)}). ${advice}`),
  );
}

function categories({ categories, untested }) {
  const link = (caption, name, view, wish) => h("button.link", { "aria-label": `${caption}: ${name}`, onclick: () => go(view, wish) }, caption);
  const rows = categories.map(({ name, has, found, wrongly_given, mistaken_for }) => [
    pathName(name),
    has ? `${figure(found)} of ${figure(has)}` : "–",
    figure(wrongly_given),
    mistaken_for ? pathName(mistaken_for) : "",
    h("span.row", {}, link("Rows", name, "rows", { category: name, order: "least sure" }), link("Edit", name, "codebook", { category: name })),
  ]);
  return [
    h("h2", {}, "Categories, weakest first"),
    tableOf(["Category", "Found", "Given wrongly", "Most often mistaken for", "Mend"], rows),
    untested.length > 0 && h("details", {}, h("summary", {}, `Not tested yet: ${untested.length}`), h("ul", {}, untested.map((name) => h("li", {}, pathName(name))))),
  ];
}

page.labelRandom.onclick = () => go("label", { onlyRandom: true });
register("quality", { enter: refresh, undone: refresh });
