// The URL holds the state of every view, so going somewhere is changing it.

/** `quietly` leaves the focus where it is; `replace` adds no step to the history. */
export function go(href, { replace = false, quietly = false } = {}) {
  history.replaceState({ scroll: scrollY }, "");
  history[replace ? "replaceState" : "pushState"](null, "", href);
  dispatchEvent(new CustomEvent("went", { detail: { quietly } }));
}

export const refresh = () => go(location.href, { replace: true });

export const pageNumber = (parameters) => Math.max(parseInt(parameters.get("page")) || 1, 1);

export function followLinks() {
  addEventListener("click", (event) => {
    const href = event.target.closest("a[href]:not([target])")?.getAttribute("href");
    const isModified = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
    if (!href?.startsWith("/") || isModified) return;
    event.preventDefault();
    go(href);
  });
}
