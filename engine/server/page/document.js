// A stored document.

import { get, remove, url } from "./api.js";
import { fill, h, problem } from "./dom.js";
import { filledFields, idLine, nameOf, shownValue } from "./hits.js";
import { KEYWORDS, NEIGHBORS, readingColumns } from "./reading.js";
import { go } from "./routing.js";

export async function stored(parameters, { collection, signal }) {
  const [id, start, mark] = ["id", "start", "mark"].map((name) => parameters.get(name));
  const reading = await get("reading", { id, start, mark }, signal);
  const title = reading.title || nameOf(id);
  const fields = filledFields(reading.metadata).map(([name, value]) => [
    h("dt", {}, name),
    h("dd", { dir: "auto" }, shownValue(value)),
  ]);
  const content = readingColumns({
    head: [
      h("h1", { dir: "auto" }, title),
      h("div.details", {}, title !== id && idLine(id), collection.writable && remover(id)),
      fields.length && h("dl.pairs.fields", {}, fields),
    ],
    reading,
    keywords: get("keywords", { id, k: KEYWORDS }, signal),
    similar: get("similar", { id, k: NEIGHBORS, explain: true }, signal),
    link: (at) => url("/document", { id, mark, start: at }),
    collection,
  });
  return { title, content };
}

function remover(id) {
  const onclick = async () => {
    if (!confirm(`Remove ${id} from the collection?`)) return;
    try {
      await remove("documents", { id });
      go("/", { replace: true });
    } catch (error) {
      fill(holder, problem(error));
    }
  };
  const holder = h("div", {}, h("button.plain", { onclick }, "Remove"));
  return holder;
}
