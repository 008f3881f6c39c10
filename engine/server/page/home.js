// The first view: what the collection holds, or how to fill it.

import { dropZone } from "./add.js";
import { counted, h, notice, panel } from "./dom.js";
import { caption } from "./hits.js";

const OPERATORS = [
  ['"green tea"', "this phrase"],
  ["+tea", "must have it"],
  ["-coffee", "must not have it"],
  ["brew*", "begins so"],
  ["oolong~", "allows typos"],
];

export function home(collection) {
  if (!collection.documents) return empty(collection);
  const { documents, terms, settings } = collection;
  const noun = settings.split === "none" ? "document" : settings.split;
  const operators = OPERATORS.map(([typed, meaning]) => [
    h("dt", {}, h("code", {}, typed)),
    h("dd", {}, meaning),
  ]);
  const described = h("a", { href: "/openapi.json", target: "_blank" }, "JSON API");
  return h(
    "div.columns",
    {},
    h(
      "div",
      {},
      h("h1", {}, counted(documents, noun)),
      h("p.quiet", {}, `${counted(terms, "term")} in ${collection.database}`),
      h("h2.spaced", {}, "Latest"),
      h("ul.hits", {}, collection.latest.map(caption)),
    ),
    h(
      "aside",
      {},
      panel("Searching", h("p", {}, "Type any words. To be exact:"), h("dl.pairs", {}, operators)),
      panel(
        "Comparing",
        h("p", {}, h("a", { href: "/compare" }, "Paste a text or drop a file"), " to find the documents nearest to it."),
      ),
      panel("Programming", h("p", {}, "All that this page does is in the ", described, ".")),
    ),
  );
}

function empty({ writable }) {
  const title = "This collection is empty";
  if (writable) return h("div.narrow", {}, h("h1", {}, title), dropZone());
  const [index, serve] = ["index FOLDER", "serve --writable"].map((command) =>
    h("code", {}, `termdex ${command}`),
  );
  return notice(title, h("p", {}, "Run ", index, ", or start ", serve, " and drop files here."));
}
