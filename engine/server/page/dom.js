// Building elements. Strings only ever become text nodes, so no document can become markup.

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(properties)) {
    if (value === null || value === undefined || value === false) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key.startsWith("--")) element.style.setProperty(key, value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces the children. Lists are flattened, and what is falsy is left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

/** The text with each [start, stop, ...] wrapped. Offsets count code points, unlike strings. */
export function spanned(text, spans, wrap = (piece) => h("mark", {}, piece)) {
  const points = Array.from(text);
  const pieces = [];
  let at = 0;
  for (const span of spans) {
    const [start, stop] = span;
    pieces.push(points.slice(at, start).join(""), wrap(points.slice(start, stop).join(""), span));
    at = stop;
  }
  return [...pieces, points.slice(at).join("")];
}

export const number = (value) => value.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A message from the server as a sentence, with what is in backticks as code. */
export function sentence(message) {
  const ended = message[0].toUpperCase() + message.slice(1) + (/[.?]$/.test(message) ? "" : ".");
  return ended.split("`").map((piece, at) => (at % 2 ? h("code", {}, piece) : piece));
}

export const notice = (title, ...body) => h("section.notice", {}, h("h1", {}, title), body);

export const problem = (error) => h("p.problem", { role: "alert" }, sentence(error.message));

export const waiting = (text) => h("p.waiting", { role: "status" }, text);

/** An element that shows `text` until the promise gives its content, or fails. */
export function later(text, promise) {
  const holder = h("div", {}, waiting(text));
  promise.then(
    (content) => fill(holder, content),
    (error) => fill(holder, problem(error)),
  );
  return holder;
}

export const panel = (title, ...body) => h("section.panel", {}, h("h2", {}, title), body);

export function pager(previous, label, next) {
  if (!previous && !next) return null;
  const step = (href, rel, text) => (href ? h("a.button", { href, rel }, text) : h("span"));
  return h(
    "nav.pager",
    { "aria-label": "Pages" },
    step(previous, "prev", "Previous"),
    h("span.quiet", {}, label),
    step(next, "next", "Next"),
  );
}
