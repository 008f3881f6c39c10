// Groups of near-duplicates.

import { get, url } from "./api.js";
import { counted, h, later, number, pager } from "./dom.js";
import { documentUrl, idLine, nameOf } from "./hits.js";
import { pageNumber } from "./routing.js";

const THRESHOLDS = [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1];
const PAGE = 20;

export function duplicates(parameters, { signal }) {
  const threshold = Number(parameters.get("threshold") ?? 0.9);
  const page = pageNumber(parameters);
  const link = (changes) => url("/duplicates", { threshold, ...changes });
  const choices = THRESHOLDS.map((each) =>
    h("a", { href: link({ threshold: each }), "aria-current": each === threshold && "true" }, `${each}`),
  );
  const listed = ({ groups, total, titles }) => [
    total
      ? h("h2.spaced", {}, counted(total, "group"))
      : h("p.spaced", {}, `No two documents score ${threshold} or more. A lower score finds more.`),
    h("ol.groups", {}, groups.map((members) => group(members, titles))),
    pager(
      page > 1 && link({ page: page - 1 }),
      `Page ${number(page)} of ${number(Math.ceil(total / PAGE))}`,
      page * PAGE < total && link({ page: page + 1 }),
    ),
  ];
  const found = get("duplicates", { threshold, k: PAGE, offset: (page - 1) * PAGE }, signal);
  const content = h(
    "div.narrow",
    {},
    h("h1", {}, "Near-duplicates"),
    h("p.quiet", {}, "The first of each group is the longest, and each of the others is near it."),
    h("div.row", {}, "Lowest score", h("nav.choices", { "aria-label": "Lowest score" }, choices)),
    later("Comparing all the documents…", found.then(listed)),
  );
  return { title: "Near-duplicates", content };
}

function group(members, titles) {
  const shown = members.filter((id) => Object.hasOwn(titles, id));
  const member = (id, place) =>
    h(
      "li.hit",
      {},
      h(
        "div.line",
        {},
        h("h3", { dir: "auto" }, h("a", { href: documentUrl(id) }, titles[id] || nameOf(id))),
        !place && h("span.score", {}, "keep"),
      ),
      h("div.details", {}, idLine(id)),
    );
  const rest = members.length - shown.length;
  const more = rest && h("li.quiet", {}, `and ${number(rest)} more`);
  return h("li.panel", {}, h("ul.hits.near", {}, shown.map(member), more));
}
