// How far the reader has got: in the chapter, and beside each chapter in the lists of contents.
import { element } from "./dom.js";
import { load, save, whenChangedElsewhere } from "./store.js";

const CONTENTS = ":is(.book-contents, .toctree-wrapper) a[href]";
const sum = (numbers) => +numbers.reduce((total, each) => total + each, 0).toFixed(2);
const badges = [];

function stateOf({ points, score, begun }) {
  if (!begun) return "not started";
  if (!points) return "written";
  return score >= points ? "passed" : score ? "part passed" : "begun";
}

export function showProgress(chapter, rows) {
  const checked = rows.filter((row) => row.points);
  const totals = { passed: checked.filter((row) => stateOf(row) === "passed").length, of: checked.length };
  const points = `${sum(checked.map((row) => row.score))} of ${sum(checked.map((row) => row.points))} points`;
  const written = rows.length - checked.length;
  const rest = written ? `. The written ${written > 1 ? "ones are" : "one is"} not counted.` : "";
  for (const panel of document.querySelectorAll(".standing")) {
    const total = element("p", {}, element("strong", {}, `${totals.passed} of ${totals.of} exercises passed`), `, ${points}${rest}`);
    const list = element("ul", {}, ...rows.map((row) => item(row, panel.matches(".full"))));
    panel.querySelector(".marks")?.remove();
    panel.prepend(element("div", { class: "marks" }, total, list));
  }
  if (rows.some((row) => row.begun) || load(`${chapter}:progress`)) save(`${chapter}:progress`, totals);
  badges.forEach((draw) => draw());
}

function item(row, full) {
  const state = stateOf(row);
  const marks = row.score ? `${row.score} of ${row.points}` : state;
  const sign = element("span", { class: "sign" });
  const words = `Exercise ${row.number}, ${row.title}: ${state}`;
  const attributes = { href: `#${row.anchor}`, ...(!full && { "aria-label": words, title: words }) };
  const link = element("a", attributes, sign, full ? `${row.number} ${row.title}` : row.number);
  return element("li", { "data-state": state }, link, ...(full ? [element("span", {}, marks)] : []));
}

export function markContents() {
  for (const link of document.querySelectorAll(CONTENTS)) {
    const chapter = !link.hash && link.pathname.match(/\/chapters\/(\w+)\.html$/)?.[1];
    if (!chapter) continue;
    const draw = () => {
      link.querySelector(".progress")?.remove();
      const totals = load(`${chapter}:progress`);
      if (!totals) return;
      const attributes = { class: "progress screen-only", role: "img", "aria-label": `${totals.passed} of ${totals.of} exercises passed` };
      link.append(element("span", attributes, totals.passed === totals.of ? "✓" : `${totals.passed}/${totals.of}`));
    };
    badges.push(draw);
    whenChangedElsewhere(`${chapter}:progress`, draw);
    draw();
  }
}
