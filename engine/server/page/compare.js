// A pasted text or a dropped file against the collection. It stays in this tab's memory only.

import { post, upload, url } from "./api.js";
import { h, problem } from "./dom.js";
import { chooser } from "./files.js";
import { KEYWORDS, NEIGHBORS, readingColumns } from "./reading.js";
import { go } from "./routing.js";

let subject = { text: "" };

export function compareFile(files) {
  const one = files.length === 1;
  const read = one
    ? upload("text", { name: files[0].name }, files[0].file)
    : Promise.reject(new Error("drop one file at a time; adding many needs `--writable`"));
  examine({ name: one && files[0].name, text: "", read });
}

function examine(given) {
  subject = given;
  subject.read?.catch(() => {}); // the view reports it
  go(url("/compare", { start: 0 }));
}

export async function compare(parameters, { collection, signal }) {
  const current = subject;
  const view = (content) => ({ title: "Compare", content });
  if (!parameters.has("start") || !(current.text || current.read)) return view(form());
  try {
    if (current.read) current.text = (await current.read).text;
    const { text } = current;
    const content = readingColumns({
      head: [
        h("h1", { dir: "auto" }, current.name || "Your text"),
        h("div.details", {}, h("span", {}, "Not stored"), h("a", { href: "/compare" }, "Change")),
      ],
      reading: await post("reading", { text, start: Number(parameters.get("start")) }, signal),
      keywords: post("keywords", { text, k: KEYWORDS }, signal),
      similar: post("similar", { text, k: NEIGHBORS, explain: true }, signal),
      link: (start) => url("/compare", { start }),
      collection,
    });
    return view(content);
  } catch (error) {
    return view(form(error));
  }
}

function form(error) {
  const area = h("textarea", {
    "aria-label": "Text to compare",
    placeholder: "Paste text here, or drop a file anywhere",
    rows: 12,
    dir: "auto",
    required: true,
    autofocus: true,
    onkeydown: (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) area.form.requestSubmit();
    },
  });
  area.value = subject.read ? "" : subject.text;
  const onsubmit = (event) => {
    event.preventDefault();
    examine({ text: area.value });
  };
  return h(
    "form.narrow",
    { onsubmit },
    h("h1", {}, "Compare"),
    h("p.quiet", {}, "See the keywords of any text, and the documents nearest to it. It is not stored."),
    error && problem(error),
    area,
    h("p.row", {}, h("button.primary", {}, "Compare"), chooser("Choose a file", compareFile)),
  );
}
