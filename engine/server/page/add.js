// Adding files, one request each, with a line for what became of each.

import { upload } from "./api.js";
import { counted, fill, h, notice, number, sentence } from "./dom.js";
import { chooser } from "./files.js";
import { go } from "./routing.js";

const SHOWN_PROBLEMS = 3;
const TAKEN = "belongs to another document";

// These outlive the view, so that adding goes on while the user looks elsewhere.
const list = h("ul.uploads");
const status = h("div.progress", { role: "status" });
const totals = { queued: 0, done: 0, added: 0, updated: 0 };
let queue = Promise.resolve();

export function add(parameters, { collection }) {
  const title = "Add files";
  if (collection.writable) {
    return { title, content: h("div.narrow", {}, h("h1", {}, title), dropZone(), status, list) };
  }
  const cure = h("p", {}, sentence("to add files, start it as `termdex serve --writable`"));
  return { title, content: notice("This server is read-only", cure) };
}

export const dropZone = () =>
  h(
    "div.zone",
    {},
    h("p.lead", {}, "Drop files or folders anywhere on this page"),
    h("p.quiet", {}, "Text, Markdown, HTML, PDF, Word, EPUB, mail, CSV, spreadsheets, JSON and more"),
    chooser("Choose files", addFiles, { multiple: true }),
  );

export function addFiles(files) {
  for (const each of files) enqueue(each, list.appendChild(h("li")), false);
  go("/add", { replace: location.pathname === "/add" });
}

function enqueue({ name, file }, row, replace) {
  const line = (outcome) => h("div.line", {}, h("span.label", {}, name), h("span.quiet", {}, outcome));
  fill(row, line("waiting"));
  totals.queued += 1;
  showProgress();
  queue = queue.then(async () => {
    const report = await upload("files", { name, replace }, file).catch((error) => ({
      failed: [{ source: name, reason: error.message }],
    }));
    const again = h("button", { onclick: () => enqueue({ name, file }, row, true) }, "Replace");
    const isTaken = report.failed.some(({ reason }) => reason.endsWith(TAKEN));
    fill(row, line(outcomeOf(report)), remarks(name, report), isTaken && again);
    totals.done += 1;
    totals.added += report.added ?? 0;
    totals.updated += report.updated ?? 0;
    showProgress();
  });
}

function outcomeOf(report) {
  const counts = { ...report, skipped: report.skipped?.length, failed: report.failed.length };
  const met = ["added", "updated", "unchanged", "skipped", "failed"].filter((kind) => counts[kind]);
  if (met.length === 1 && counts[met[0]] === 1) return met[0];
  return met.map((kind) => `${number(counts[kind])} ${kind}`).join(", ");
}

function remarks(name, { failed, skipped = [], notes = [] }) {
  const said = (tag) => (each) =>
    h(tag, {}, each.source !== name && `${each.source}: `, sentence(each.reason));
  return [
    failed.slice(0, SHOWN_PROBLEMS).map(said("p.failed")),
    [...skipped, ...notes].slice(0, SHOWN_PROBLEMS).map(said("p.quiet")),
  ];
}

function showProgress() {
  const { queued, done, added, updated } = totals;
  if (done < queued) {
    const bar = h("progress", { max: queued, value: done });
    return fill(status, h("span", {}, `Adding file ${number(done + 1)} of ${number(queued)}`), bar);
  }
  const text = `${counted(added, "document")} added${updated ? `, ${number(updated)} updated` : ""}`;
  fill(status, h("strong", {}, text), h("a.button", { href: "/" }, "Explore the collection"));
}

addEventListener("beforeunload", (event) => {
  if (totals.done < totals.queued) event.preventDefault();
});
