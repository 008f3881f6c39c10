// Choosing the view that the URL names, and what works alike in all of them.

import { add, addFiles } from "./add.js";
import { get, hasToken, keepToken, url } from "./api.js";
import { compare, compareFile } from "./compare.js";
import { stored } from "./document.js";
import { fill, h, notice, problem } from "./dom.js";
import { duplicates } from "./duplicates.js";
import { acceptDrops } from "./files.js";
import { followLinks, go, refresh } from "./routing.js";
import { search } from "./search.js";

// Each takes the URL's parameters and a context, and gives a title and the content.
const VIEWS = {
  "/": search,
  "/document": stored,
  "/compare": compare,
  "/duplicates": duplicates,
  "/add": add,
};
const TYPING_PAUSE = 60;

const main = document.getElementById("view");
const box = document.getElementById("query");
let showing = new AbortController();
let collection = null;

async function readCollection(signal) {
  const parts = ["health", "stats", "overview"].map((path) => get(path, {}, signal));
  return Object.assign({}, ...(await Promise.all(parts)));
}

async function show({ quietly = false } = {}) {
  showing.abort();
  const { signal } = (showing = new AbortController());
  const parameters = new URLSearchParams(location.search);
  if (!quietly) box.value = parameters.get("q") ?? "";
  main.ariaBusy = "true";
  let view;
  try {
    if (!quietly || !collection?.documents) collection = await readCollection(signal);
    view = await VIEWS[location.pathname](parameters, { collection, signal });
  } catch (error) {
    view = error.status === 401 ? tokenForm() : failure(error);
  }
  if (signal.aborted) return;
  document.title = view.title ? `${view.title} · termdex` : "termdex";
  document.getElementById("add").hidden = !collection?.writable;
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
  }
  fill(main, view.content).ariaBusy = "false";
  scrollTo(0, history.state?.scroll ?? 0);
  const sought = !history.state && main.querySelector(".focus");
  if (sought && sought.getBoundingClientRect().bottom > 0.8 * innerHeight) {
    sought.scrollIntoView({ block: "center" });
  }
  if (quietly) return;
  const isHome = location.pathname === "/" && !location.search;
  (main.querySelector("[autofocus]") ?? (isHome ? box : main)).focus({ preventScroll: true });
}

function failure(error) {
  const isMissing = error.status === 404;
  const title = isMissing ? "No such document" : "That did not work";
  const retry = h("button", { onclick: refresh }, "Try again");
  const home = h("a.button", { href: "/" }, "Start over");
  return { title, content: notice(title, problem(error), h("p.row", {}, !isMissing && retry, home)) };
}

function tokenForm() {
  const field = h("input", {
    type: "password",
    "aria-label": "Token",
    pattern: "\\s*[!-~]+\\s*",
    required: true,
    autofocus: true,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(field.value.trim());
    refresh();
  };
  const content = notice(
    "This collection needs a token",
    h("p", {}, "Enter the one that the server was started with. This browser will remember it."),
    hasToken() && problem({ message: "the token that was entered is not the right one" }),
    h("form.row", { onsubmit }, field, h("button.primary", {}, "Open")),
  );
  return { title: "Token", content };
}

function searchAsTyped() {
  let timer;
  const submit = () => {
    clearTimeout(timer);
    const here = new URLSearchParams(location.pathname === "/" ? location.search : "");
    const target = box.value.trim() ? url("/", { q: box.value, where: here.getAll("where") }) : "/";
    go(target, { replace: here.has("q"), quietly: true });
  };
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(submit, TYPING_PAUSE);
  });
  box.form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
}

function moveByKeys() {
  addEventListener("keydown", (event) => {
    if (event.isComposing || event.metaKey || event.ctrlKey || event.altKey) return;
    const stops = [box, ...main.querySelectorAll(".hit h3 a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "/" && !event.target.matches("input, textarea")) {
      event.preventDefault();
      box.focus();
      box.select();
    } else if (step && stops.includes(event.target)) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + step]?.focus();
    }
  });
}

const dropAdds = () => collection?.writable && location.pathname !== "/compare";

history.scrollRestoration = "manual";
addEventListener("went", (event) => show(event.detail));
addEventListener("popstate", () => show());
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  main.focus();
});
followLinks();
searchAsTyped();
moveByKeys();
acceptDrops(
  () => (dropAdds() ? "Drop to add to the collection" : "Drop to compare. Nothing is stored."),
  (files) => (dropAdds() ? addFiles(files) : compareFile(files)),
);
show();
