// A cell of the text, to run and to edit. Until it is run, it shows the output that the book was built with.
import { button, element, whenNear } from "./dom.js";
import { Runner } from "./runner.js";
import { load, save, whenChangedElsewhere } from "./store.js";
import { TextBox } from "./text_box.js";

export function textCell(cell, chapter) {
  const id = cell.className.match(/\btag_cell-(\S+)/)[1];
  const key = `${chapter.id}:cell:${id}`;
  const input = cell.querySelector(".cell_input");
  const stored = cell.querySelector(".cell_output");
  const original = input.querySelector("pre").textContent.trimEnd();
  const fresh = element("div", { class: "fresh", "aria-live": "polite" });
  const edit = button("Edit", () => open().focus(), { "aria-label": "Edit this code" });
  const runner = new Runner(chapter.python, "Run", "this code", run, edit);
  let box;

  function open() {
    if (box) return box;
    box = new TextBox(original, "Code of the text", changed, run);
    input.replaceChildren(box.node);
    edit.replaceWith(box.resetButton(original));
    return box;
  }

  function changed(text) {
    save(key, text === original ? null : text);
    chapter.python.start();
    if (text === original) fresh.replaceChildren();
    if (stored && text === original) stored.hidden = false;
    cell.classList.toggle("outdated", text !== original);
  }

  async function run() {
    const sent = box?.value;
    const reply = await runner.run({ cell: id, sources: chapter.sources() });
    if (!reply) return;
    if (stored) stored.hidden = true;
    fresh.replaceChildren(...outputs(reply));
    cell.classList.toggle("outdated", sent !== undefined && sent !== box.value);
    runner.say(reply.error ? "" : reply.output ? "Done." : "Done. It shows nothing.");
    runner.reveal(fresh.lastElementChild);
  }

  function restore() {
    if (load(key) === null && !box) return;
    open().value = load(key) ?? original;
    cell.classList.toggle("outdated", box.value !== original);
    whenNear(cell, () => box.upgrade());
  }

  // A click that ends a selection is for copying.
  input.addEventListener("click", () => !box && getSelection().isCollapsed && open().focus());
  input.after(runner.bar);
  cell.append(fresh);
  cell.classList.add("live");
  restore();
  whenChangedElsewhere(key, restore);
  return { sources: () => (load(key) === null ? {} : { [id]: load(key) }) };
}

export function outputs({ output, error }) {
  const texts = [["shown", output], ["shown error", error]].filter(([, text]) => text);
  return texts.map(([kind, text]) => wrapSentences(element("pre", { class: kind, tabindex: 0 }, text.trimEnd())));
}

// A printed sentence tends to end in its result, which a phone would cut off. Only columns need to scroll.
export function wrapSentences(output) {
  const text = output.textContent.trim();
  output.classList.toggle("sentences", !(text.includes("\n") && / {2}|^ +\[/m.test(text)));
  return output;
}
