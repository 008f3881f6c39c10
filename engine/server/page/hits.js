// A document in a list: a hit, a neighbour, or one of the latest.

import { url } from "./api.js";
import { h, spanned } from "./dom.js";

const SHARED_WORDS = 5;
const SHOWN_FIELDS = 4;

/** For a document without a title: a file's name, or else the id. */
export const nameOf = (id) => (id.includes("://") ? id : id.split(/[/\\]/).at(-1) || id);

export const shownValue = (value) =>
  [value]
    .flat()
    .map((each) => (typeof each === "string" ? each : JSON.stringify(each)))
    .join(", ");

export const filledFields = (metadata) =>
  Object.entries(metadata).filter(([, value]) => value !== null && shownValue(value));

export const documentUrl = (id, words = []) =>
  url("/document", { id, mark: [...new Set(words)].join(" ") || null });

const heading = (hit, href) =>
  h(
    "h3",
    { dir: "auto" },
    h("a", { href }, hit.title ? spanned(hit.title, hit.title_marks ?? []) : nameOf(hit.id)),
  );

const score = (value) => h("span.score", { title: "Cosine similarity" }, value.toFixed(3));

// A long path loses its beginning, which says least.
export const idLine = (id) => h("span.id", { title: id }, h("bdi", {}, id));

const markedWords = (text, marks) =>
  marks.map(([start, stop]) => Array.from(text).slice(start, stop).join("").toLowerCase());

export function searchHit(hit) {
  const words = [...markedWords(hit.snippet, hit.marks), ...markedWords(hit.title, hit.title_marks)];
  const fields = filledFields(hit.metadata).slice(0, SHOWN_FIELDS);
  return h(
    "li.hit",
    {},
    h("div.line", {}, heading(hit, documentUrl(hit.id, words)), score(hit.score)),
    h("p.snippet", { dir: "auto" }, spanned(hit.snippet, hit.marks)),
    h(
      "div.details",
      {},
      (hit.title || nameOf(hit.id) !== hit.id) && idLine(hit.id),
      hit.location && h("span.tag", {}, hit.location),
      fields.map(([name, value]) => h("span.tag", {}, `${name}: ${shownValue(value)}`)),
    ),
  );
}

export function neighbor(hit, functionWords) {
  const all = [...new Set(hit.explanation.map((share) => share.word))];
  const telling = all.filter((word) => !functionWords.includes(word));
  const shared = (telling.length ? telling : all).slice(0, SHARED_WORDS);
  return h(
    "li.hit",
    {},
    h("div.line", {}, heading(hit, documentUrl(hit.id, shared)), score(hit.score)),
    !hit.title && h("p.snippet.brief", { dir: "auto" }, hit.snippet),
    h("ul.shared", { "aria-label": "Shared words" }, shared.map((word) => h("li", {}, word))),
  );
}

export const caption = (each) =>
  h(
    "li.hit",
    {},
    heading(each, documentUrl(each.id)),
    h("p.snippet.brief", { dir: "auto" }, each.opening),
  );
