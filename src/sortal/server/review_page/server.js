// Talking to sortal, and keeping its status at hand.

import { h, page } from "./dom.js";

const BUSY_POLL_MILLISECONDS = 500;
const IDLE_POLL_MILLISECONDS = 4000;

export const state = { table: null, tasks: [], notices: [] };
const watchers = [];
let waiting = 0;
let updates = 0;
let timer = 0;

// Calls `show` whenever what `select` takes from the status has changed.
export function watch(select, show) {
  watchers.push({ select, show, seen: undefined });
}

// The same, for a part of the open table's status.
export function watchTable(select, show) {
  watch(({ table }) => table && select(table), () => state.table && show(state.table));
}

export function say(text, isError = false) {
  page.message.textContent = text;
  page.message.classList.toggle("error", isError);
}

// Shows the error, if `work` ends in one, and then gives undefined.
export const orSay = (work) => work.catch((error) => say(error.message, true));

async function send(path, body) {
  const isFile = body instanceof Blob;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  const options = body && { method: "POST", headers, body: isFile ? body : JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("Not saved: sortal has stopped. Start it again; your earlier work is safe.");
  });
  if (response.ok) return response;
  throw new Error((await response.json().catch(() => ({}))).detail ?? "sortal failed. Its terminal says why.");
}

// Progress is followed for as long as a request takes.
async function followed(request) {
  if (!waiting++) pollSoon();
  try {
    return await request;
  } finally {
    waiting--;
  }
}

export async function ask(path, body) {
  const answer = await followed(send(path, body).then((response) => response.json()));
  if (answer.status) update(answer.status);
  if (answer.message) say(answer.message.replace(/[^.]$/, "$&."));
  return answer;
}

const ofTable = (path) => `tables/${state.table.sitting}/${path}`;
export const askTable = (path, body) => ask(ofTable(path), body);
export const withQuery = (path, values) => `${path}?${new URLSearchParams(values)}`;

export async function download(kind, body = {}) {
  say("Preparing the file…");
  const response = await followed(send(ofTable(`downloads/${kind}`), body));
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const link = h("a", { href: URL.createObjectURL(await response.blob()), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  say(`Downloaded ${name}.`);
}

function update(status) {
  if (state.table && status.table?.sitting !== state.table.sitting) return location.replace(location.pathname);
  updates++;
  Object.assign(state, status);
  for (const watcher of watchers) {
    const now = JSON.stringify(watcher.select(state));
    if (now === watcher.seen) continue;
    watcher.seen = now;
    watcher.show(state);
  }
  pollSoon();
}

function pollSoon() {
  const isBusy = waiting || state.tasks.length || state.table?.fitting;
  clearTimeout(timer);
  timer = setTimeout(poll, isBusy ? BUSY_POLL_MILLISECONDS : IDLE_POLL_MILLISECONDS);
}

export async function poll() {
  const before = updates;
  try {
    const status = await (await send("status")).json();
    if (updates === before) update(status); // or else a newer one came in the meantime
  } catch (error) {
    page.work.hidden = true;
    say(error.message, true);
    timer = setTimeout(poll, IDLE_POLL_MILLISECONDS);
  }
}
