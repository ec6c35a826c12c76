// The summary, with the quotes behind each of its figures.

import { counted, depthOf, figure, fill, h, leafOf, offer, page, percent } from "./dom.js";
import { askTable, download, orSay, watchTable } from "./server.js";
import { go, register } from "./views.js";

const PERIODS = [["", "as it is"], ...["day", "week", "month", "quarter", "year"].map((period) => [period, `by ${period}`])];
const MARKS = { 1: ["▲", "clearly higher"], "-1": ["▼", "clearly lower"] };
const MOST_FINDINGS = 8;

let requests = 0;

const share = (value) => (value === null ? "" : value > 0 && value < 0.095 ? `${(100 * value).toFixed(1)}%` : percent(value));

function question() {
  const by = ["first", "second"].map((which) => [page[`${which}Split`].value, page[`${which}Period`].value]);
  page.firstPeriodField.hidden = page.secondSplitField.hidden = !by[0][0];
  page.secondPeriodField.hidden = !by[0][0] || !by[1][0];
  const splits = by[0][0] ? by.filter(([column]) => column) : [];
  page.datesField.hidden = !splits.some(([, period]) => period);
  return {
    by: splits.map((parts) => parts.filter(Boolean).join(":")),
    sum: [page.sum.value].filter(Boolean),
    weight: page.weight.value || null,
    dates: page.dates.value || null,
  };
}

async function refresh() {
  const request = ++requests;
  page.summary.inert = true;
  page.resultsNote.classList.remove("error");
  page.resultsNote.textContent = "Counting…";
  clearQuotes();
  const answer = await askTable("summary", question()).catch((error) => error);
  if (request !== requests) return;
  page.summary.inert = false;
  page.resultsNote.classList.toggle("error", answer instanceof Error);
  page.resultsNote.textContent = answer.message ?? "";
  fill(page.summary, answer.headline && [outline(answer), totals(answer), answer.breakdowns.slice(1).map((_, at) => split(answer, at + 1))]);
}

function outline({ headline, reliability, notices, findings, comparisons }) {
  return h("div.panel.stack", {},
    h("h2", {}, headline),
    findings.length > 0 && h("ul", {}, findings.slice(0, MOST_FINDINGS).map((sentence) => h("li", {}, sentence))),
    findings.length > MOST_FINDINGS && h("p.meta", {}, `The summary for Excel lists ${figure(findings.length - MOST_FINDINGS)} more.`),
    !findings.length && comparisons > 0 && h("p", {}, "No difference between the groups is beyond chance."),
    notices.map((notice) => h("p.flag", {}, notice)),
    h("p.meta", {}, reliability, " ", h("button.link", { onclick: () => go("label", { onlyRandom: true }) }, "Label random rows")),
  );
}

function table(categories, headings, cellsOf) {
  const rows = categories.map((path, at) => h(`tr.${depthOf(path) ? "" : "top"}`, {},
    h("th", { scope: "row", "--depth": depthOf(path) }, h("bdi", {}, leafOf(path))), cellsOf(path, at),
  ));
  const head = h("tr", {}, ["Category", ...headings].map((heading) => h("th", { scope: "col" }, heading)));
  return h("div.scrolls", { tabIndex: 0 }, h("table.ruled.figures", {}, h("thead", {}, head), h("tbody", {}, rows)));
}

function totals({ categories, breakdowns: [whole] }) {
  const hasRanges = whole.low.some(([low]) => low !== null);
  const largest = Math.max(0.01, ...whole.share.flat(), ...whole.high.flat());
  const more = [...Object.entries(whole.sentiments), ...Object.entries(whole.sums)];
  const headings = ["Rows", hasRanges ? "Corrected share" : "Share", ...(hasRanges ? ["Range"] : []), ...more.map(([name]) => name)];
  return h("div.panel", {}, table(categories, headings, (category, at) => {
    const [[value], [low], [high], [count]] = [whole.share[at], whole.low[at], whole.high[at], whole.count[at]];
    return [
      h("td", {}, opener(figure(count), { breakdown: 0, group: 0, category }, category)),
      h("td.bar", { "--share": percent(value / largest) }, share(value)),
      hasRanges && h("td.meta", {}, low === null ? "" : `${share(low)} to ${share(high)}`),
      more.map(([, values]) => h("td", {}, values[at][0].toLocaleString("en", { maximumFractionDigits: 2 }))),
    ];
  }));
}

function split({ categories, breakdowns }, breakdown) {
  const { title, groups, sizes, omitted, share: shares, count, marks } = breakdowns[breakdown];
  const largest = Math.max(0.01, ...shares.map((row) => Math.max(...row)));
  const headings = groups.map((name, group) => [h("bdi", {}, name), h("small", {}, counted(sizes[group], "text"))]);
  const cell = (category, at, group) => {
    const [sign, meaning] = MARKS[marks[at][group]] ?? [];
    const caption = [sign && h("span", { role: "img", "aria-label": meaning }, `${sign} `), share(shares[at][group]) || figure(count[at][group])];
    const content = count[at][group] ? opener(caption, { breakdown, group, category }, `${category}: ${groups[group]}`) : caption;
    return h("td.heat", { "--heat": shares[at][group] / largest, title: counted(count[at][group], "row") }, content);
  };
  return h("div.panel.stack", {},
    h("h2", {}, title),
    h("p.meta", {}, "The share of each group’s texts. ▲ and ▼ mark differences beyond chance.", omitted > 0 && ` The summary for Excel has ${counted(omitted, "more group")}.`),
    table(categories, headings, (category, at) => groups.map((_, group) => cell(category, at, group))),
  );
}

function opener(caption, place, title) {
  return h("button.link", { onclick: (event) => quote(place, title, event.currentTarget) }, caption);
}

function clearQuotes() {
  page.quotes.classList.add("empty");
  fill(page.quotes, h("p.meta", {}, "Choose any figure to read what people say."));
}

async function quote(place, title, origin) {
  const answer = await orSay(askTable("quotes", place));
  if (!answer) return;
  const close = () => (clearQuotes(), origin.focus());
  const seeAll = () => go("rows", { caption: title, query: { among: answer.listing } });
  fill(page.quotes,
    h("h2", { dir: "auto" }, title),
    answer.quotes.map(({ number, text }) => h("blockquote", {}, h("p", { dir: "auto" }, text), h("small", {}, `Row ${number}`))),
    h("p.row", {}, h("button", { onclick: seeAll }, `See ${answer.count > 1 ? "all " : "the "}${counted(answer.count, "row")}`), h("button", { onclick: close }, "Close")),
  );
  page.quotes.classList.remove("empty");
  page.quotes.onkeydown = (event) => {
    if (event.key === "Escape") close();
  };
  page.quotes.focus();
}

watchTable((table) => table.columns, ({ columns }) => {
  for (const name of ["firstSplit", "secondSplit", "sum", "weight"]) offer(page[name], [["", "Nothing"], ...columns.map((column) => [column, column])]);
  for (const name of ["firstPeriod", "secondPeriod"]) offer(page[name], PERIODS);
  page.question.hidden = !columns.length;
});

page.question.onchange = refresh;
page.summaryPage.onclick = () => orSay(download("summary.html", question()));
page.summaryWorkbook.onclick = () => orSay(download("summary.xlsx", question()));

register("results", { enter: refresh, undone: refresh });
