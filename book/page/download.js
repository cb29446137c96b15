// The chapter's notebook with the reader's work in its cells. It needs no Python, so it works when that does not.
import { element } from "./dom.js";

export function offerDownload(link, chapter) {
  const status = element("span", { class: "status trouble", role: "status" });
  link.parentNode.append(status);
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    status.textContent = "";
    try {
      const notebook = await (await fetch(link.href)).json();
      const sources = chapter.sources();
      for (const cell of notebook.cells) cell.source = sources[cell.id] ?? cell.source;
      const href = URL.createObjectURL(new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" }));
      element("a", { href, download: link.download }).click();
    } catch {
      status.textContent = "The notebook could not be fetched. Check your connection, and try again.";
    }
  });
}
