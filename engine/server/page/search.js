// Ranked hits, with facets, paging and "did you mean".

import { get, url } from "./api.js";
import { h, notice, number, pager, panel } from "./dom.js";
import { searchHit } from "./hits.js";
import { home } from "./home.js";
import { pageNumber } from "./routing.js";

const PAGE = 10;
const FACET_VALUES = 8;

export async function search(parameters, { collection, signal }) {
  const q = parameters.get("q") ?? "";
  if (!q.trim() || !collection.documents) return { content: home(collection) };
  const where = parameters.getAll("where");
  const page = pageNumber(parameters);
  const offset = (page - 1) * PAGE;
  const prefix = await unfinishedWord(q, collection, signal);
  const results = await get(
    "search",
    {
      q: prefix ? `${q}*` : q,
      k: PAGE + 1, // the one more shows whether there is a next page
      offset,
      where,
      facet: collection.facets,
      facet_k: FACET_VALUES,
    },
    signal,
  );
  const link = (changes) => url("/", { q, where, ...changes });
  const hits = results.hits.slice(0, PAGE);
  const corrected = results.suggestion && h("a", { href: link({ q: results.suggestion }) }, results.suggestion);
  const suggestion = corrected && h("p.suggestion", {}, "Did you mean ", corrected, "?");
  const filters = where.map((condition) => {
    const href = link({ where: where.filter((each) => each !== condition) });
    return h("a.filter", { href, "aria-label": `Remove the filter ${condition}` }, condition);
  });
  if (!hits.length) return { title: q, content: nothing(page > 1 && link({}), suggestion, filters) };

  const range = `Results ${number(offset + 1)}–${number(offset + hits.length)}`;
  const summary = prefix ? `${range}, with words that begin with “${prefix}”` : range;
  const found = h(
    "div",
    {},
    h("div.row", {}, h("h1.summary", { role: "status" }, summary), filters),
    suggestion,
    h("ol.hits", {}, hits.map(searchHit)),
    pager(
      page > 1 && link({ page: page - 1 }),
      `Page ${number(page)}`,
      results.hits.length > PAGE && link({ page: page + 1 }),
    ),
  );
  const facets = Object.entries(results.facets).map((each) => facet(...each, where, link));
  return { title: q, content: h("div.columns", {}, found, h("aside.facets", {}, facets)) };
}

/** The last word, if no document has it and some have a word that begins so. */
async function unfinishedWord(q, collection, signal) {
  const prefix = q.match(/(?:^|\s)\+?([\p{L}\p{M}\p{N}]{2,})$/u)?.[1];
  const isQuoted = q.split('"').length % 2 === 0;
  if (!prefix || isQuoted || collection.settings.char_ngrams) return null;
  const { terms } = await get("terms", { q: prefix }, signal);
  if (terms.length !== 1 || terms[0].df) return null;
  const { words } = await get("completions", { prefix, k: 1 }, signal);
  return words.length ? prefix : null;
}

function nothing(firstPage, suggestion, filters) {
  if (firstPage) {
    return notice("No more results", h("p", {}, h("a", { href: firstPage }, "Go to the first page")));
  }
  const advice = filters.length
    ? [h("p", {}, "Try other words, or remove a filter:"), h("p.row", {}, filters)]
    : h("p", {}, "Try other words, or the start of one with a star, as in ", h("code", {}, "brew*"));
  return notice("No documents match", suggestion, advice);
}

function facet(name, counts, where, link) {
  // An object lists keys that look like numbers first, whatever order they came in.
  const values = Object.entries(counts).sort((a, b) => b[1] - a[1]);
  const rows = values.map(([value, count]) => {
    const condition = /^["'=<>]/.test(value) ? `${name}="${value}"` : `${name}=${value}`;
    const isOn = where.includes(condition);
    const href = link({ where: isOn ? where.filter((w) => w !== condition) : [...where, condition] });
    const cells = [h("span.label", { dir: "auto" }, value), h("span.figure", {}, number(count))];
    return h("li", {}, h("a", { href, "aria-current": isOn && "true" }, cells));
  });
  const isChosen = where.some((condition) => condition.startsWith(`${name}=`));
  return (values.length > 1 || isChosen) && panel(name, h("ul.facet", {}, rows));
}
