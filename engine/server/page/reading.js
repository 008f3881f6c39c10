// A text shaded by its words' weights, beside its keywords and its nearest documents.

import { url } from "./api.js";
import { h, later, pager, panel, spanned } from "./dom.js";
import { neighbor } from "./hits.js";

export const KEYWORDS = 10;
export const NEIGHBORS = 6;
const FAINTEST_SHADE = 0.04;
const PADDING = "\0";

/** `keywords` and `similar` are promises; `link` gives the URL of the stretch at an offset. */
export function readingColumns({ head, reading, keywords, similar, link, collection }) {
  const { previous, next, start, length } = reading;
  const steps = () =>
    pager(
      previous !== null && link(previous),
      `From ${Math.round((100 * start) / length)}% of the way through`,
      next !== null && link(next),
    );
  const legend = h("p.legend", {}, "TF-IDF weight", h("span", {}, "low"), h("i"), h("span", {}, "high"));
  const text = reading.text.trim()
    ? [legend, h("div.text", { dir: "auto" }, shaded(reading))]
    : h("p.quiet", {}, "There is no text.");
  const neighbors = similar.then(({ hits }) =>
    hits.length
      ? h("ol.hits.near", {}, hits.map((hit) => neighbor(hit, collection.function_words)))
      : h("p.quiet", {}, "No document shares a word with this one."),
  );
  return h(
    "div.columns.reading",
    {},
    h("article", {}, head, previous !== null && steps(), text, steps()),
    h(
      "aside",
      {},
      panel("Keywords", later("Weighing…", keywords.then(chart))),
      panel("Similar documents", later("Comparing…", neighbors)),
    ),
  );
}

function shaded({ text, words, marks, focus }) {
  const [lowest, highest] = words.reduce(
    ([low, high], [, , weight]) => [Math.min(low, weight), Math.max(high, weight)],
    [Infinity, 0],
  );
  const weightAt = new Map(words.map(([start, , weight]) => [start, weight]));
  const isFree = ([start, stop]) => !marks.some(([from, to]) => start < to && from < stop);
  const spans = [...marks, ...words.filter(isFree)].sort((a, b) => a[0] - b[0]);
  const focused = focus === null ? null : marks.find(([, stop]) => stop > focus);
  const pieces = spanned(unwrapped(text), spans, (piece, span) => {
    const weight = weightAt.get(span[0]);
    const title = weight?.toFixed(2);
    if (span.length === 2) return h(span === focused ? "mark.focus" : "mark", { title }, piece);
    // Squared, so that the few heavy words stand out from the many middling ones.
    const share = ((weight - lowest) / (highest - lowest || 1)) ** 2;
    return h("span.word", { title, "--shade": Math.max(share, FAINTEST_SHADE).toFixed(2) }, piece);
  });
  return pieces.map((piece) => piece.replaceAll?.(PADDING, "") ?? piece);
}

/** Joins lines of prose that were wrapped to another width. Offsets stay as they are. */
function unwrapped(text) {
  const isProse = (line) => /^(\S+ ){8}/.test(line.trim()) && line.length < 130 && !/ = |[|{}\t]/.test(line);
  return text.replace(/\n( {0,3})(?=[\p{L}`"(])/gu, (lineBreak, indent, at) => {
    const line = text.slice(text.lastIndexOf("\n", at - 1) + 1, at);
    return isProse(line) ? ` ${PADDING.repeat(indent.length)}` : lineBreak;
  });
}

function chart({ keywords }) {
  if (!keywords.length) return h("p.quiet", {}, "No word stands out.");
  const bar = ({ word, score }) =>
    h(
      "a",
      { href: url("/", { q: word }), title: `Search for ${word}` },
      h("span.label", { dir: "auto" }, word),
      h("span.length", { "--share": score / keywords[0].score }),
      h("span.figure", {}, score.toFixed(2)),
    );
  return h("ol.chart", {}, keywords.map((each) => h("li", {}, bar(each))));
}
