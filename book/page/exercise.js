// An exercise: its form, its card, and the work that is kept. book/controls.py writes its HTML.
// The work has a try for each set of numbers: {value, checked}. "checked" is Python's last reply, with the value judged.
import { button, element, fill } from "./dom.js";
import { FORMS } from "./forms.js";
import { Runner } from "./runner.js";
import { load, save, whenChangedElsewhere } from "./store.js";
import { outputs, wrapSentences } from "./text_cell.js";

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export function exercise(box, chapter) {
  const { name, cell, chooser, choice } = box.dataset;
  const key = `${chapter.id}:exercise:${name}`;
  const points = Number(box.dataset.points ?? 0);
  const section = box.closest("section");
  const [, number, title] = section.querySelector("h3").textContent.match(/Exercise\s([\d.]+)[\s·]*([^#¶]*)/);
  const sets = [...box.querySelectorAll(".numbers")];
  const workings = [...box.querySelectorAll(".working")];
  const result = element("div", { class: "result", "aria-live": "polite" });
  const form = FORMS[box.dataset.form](box, `Your answer to Exercise ${number}`, changed, check);
  const another = sets.length > 1 ? [button("New numbers", nextNumbers)] : [];
  const runner = new Runner(chapter.python, "Check", `Exercise ${number}`, check, ...another, ...(form.buttons ?? []));

  const work = () => load(key) ?? { set: 0, tries: {} };
  const tryOn = (set) => ({ value: form.blank, ...work().tries[set] });
  const isCurrent = ({ value, checked }) => Boolean(checked) && same(checked.value, value);

  function keep(set, changes) {
    save(key, { ...work(), tries: { ...work().tries, [set]: { ...tryOn(set), ...changes } } });
    chapter.progressed();
  }

  function changed(value) {
    keep(work().set, { value });
    result.classList.toggle("outdated", !isCurrent(tryOn(work().set)));
    if (points) chapter.python.start();
  }

  async function check() {
    const { set } = work();
    const { value } = tryOn(set);
    const sources = { ...chapter.sources(), [cell]: form.source(value) };
    const version = sets.length > 1 ? set + 1 : 0;
    const reply = await runner.run({ cell, sources, exercise: name, version, fields: form.fields?.(value) ?? [] });
    if (!reply) return;
    keep(set, { checked: { ...reply, value }, ...(reply.judged && { judged: true }) });
    showResult();
    runner.reveal(result.querySelector(".bdt-card"));
  }

  function nextNumbers() {
    save(key, { ...work(), set: (work().set + 1) % sets.length });
    show();
    runner.say(`${sets[work().set].firstChild.textContent}.`);
  }

  function show() {
    sets.forEach((each, place) => { each.hidden = place !== work().set; });
    form.show(tryOn(work().set).value);
    showResult();
  }

  function showResult() {
    const { set } = work();
    const { checked, judged } = tryOn(set);
    workings.forEach((each, place) => { each.hidden = !(judged && place === set); });
    // The card is the notebook's own, in which Python has escaped all text.
    result.innerHTML = checked?.card ?? "";
    result.prepend(...outputs(checked ?? {}));
    result.classList.toggle("outdated", !isCurrent(tryOn(set)));
    for (const lines of result.querySelectorAll(".bdt-card pre")) {
      wrapSentences(lines);
      // On a phone a table of numbers may scroll, and the keyboard must be able to reach it.
      if (/.{36}/.test(lines.textContent)) lines.tabIndex = 0;
      if (!lines.textContent.startsWith("failing = bdt.visible_case(")) continue;
      const add = () => {
        form.append(lines.textContent);
        runner.focus();
        check();
      };
      lines.parentNode.after(button("Add this to my code, and run it", add, { class: "screen-only" }));
    }
  }

  // Of the sets that have been tried, the one with the most points counts, and among equals the one on show.
  function best() {
    const tried = [work().set, ...Object.keys(work().tries).map(Number)].map((set) => {
      const one = tryOn(set);
      return { set, value: one.value, begun: !same(one.value, form.blank), score: isCurrent(one) ? one.checked.score : 0 };
    });
    return tried.sort((one, other) => other.score - one.score || other.begun - one.begun)[0];
  }

  function sources() {
    const { set, value, begun } = best();
    return { ...(begun && { [cell]: form.source(value) }), ...(chooser && { [chooser]: fill(choice, [set + 1]) }) };
  }

  if (points) box.append(runner.bar, result, ...workings);
  show();
  whenChangedElsewhere(key, () => { show(); chapter.progressed(); });
  return { sources, standing: () => ({ ...best(), title: title.trim(), number, points, anchor: section.id }) };
}
