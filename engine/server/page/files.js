// Getting files from the user, each as {name, file}.

import { h } from "./dom.js";

/** `label` says what a drop would do now. */
export function acceptDrops(label, accept) {
  const cover = document.getElementById("drop");
  const hasFiles = (event) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    cover.textContent = label();
    cover.hidden = false;
  });
  cover.addEventListener("dragleave", () => (cover.hidden = true));
  addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    cover.hidden = true;
    // Items are readable only until the first await.
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesUnder(entry) : named(item.getAsFile());
    });
    accept((await Promise.all(found)).flat());
  });
}

const named = (file) => ({ name: file.name, file });

/** Hidden files are left out, as `termdex index` leaves them: they are where secrets are kept. */
async function filesUnder(folder) {
  const reader = folder.createReader();
  const found = [];
  for (let entries; (entries = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const entry of entries.filter(({ name }) => !name.startsWith("."))) {
      if (entry.isDirectory) {
        found.push(await filesUnder(entry));
      } else {
        const file = await new Promise((...ends) => entry.file(...ends));
        found.push({ name: entry.fullPath.slice(1), file });
      }
    }
  }
  return found.flat();
}

export function chooser(label, accept, { multiple = false } = {}) {
  const input = h("input", {
    type: "file",
    hidden: true,
    multiple,
    onchange: () => accept([...input.files].map(named)),
  });
  const onclick = () => input.click();
  return [input, h(multiple ? "button.primary" : "button", { type: "button", onclick }, label)];
}
