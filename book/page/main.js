// Every page loads this. The editor, the sorter and Python are fetched only when they are needed.
import { offerDownload } from "./download.js";
import { exercise } from "./exercise.js";
import { markContents, showProgress } from "./progress.js";
import { Python } from "./python.js";
import { textCell, wrapSentences } from "./text_cell.js";

const all = (selector) => [...document.querySelectorAll(selector)];

function openChapter(id, links) {
  const chapter = {
    id,
    python: new Python(id, links[0].href),
    // The text of each cell that the reader has changed, by its id in the notebook.
    sources: () => Object.assign({}, ...[...cells, ...exercises].map((each) => each.sources())),
    progressed: () => showProgress(id, exercises.map((each) => each.standing())),
  };
  const cells = all('.cell[class*="tag_cell-"]').map((cell) => textCell(cell, chapter));
  const exercises = all(".answer[data-form]").map((box) => exercise(box, chapter));
  links.forEach((link) => offerDownload(link, chapter));
  chapter.progressed();
}

markContents();
all(".cell_output pre").forEach(wrapSentences);
const standing = document.querySelector(".standing");
if (standing) openChapter(standing.dataset.chapter, all(".standing .notebook"));
