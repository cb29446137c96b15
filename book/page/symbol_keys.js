// What Python needs most and a phone's keyboard hides. The stylesheet shows the row on touch screens.
import { button, element } from "./dom.js";

const SYMBOLS = "( ) [ ] : , = _ * / + - @ < > \" #".split(" ");

export function symbolKeys(editor) {
  const key = (words, pressed, name = words) => button(words, pressed, { tabindex: -1, "aria-label": name });
  const keys = [key("→", editor.indent, "Indent"), key("←", editor.dedent, "Unindent"), key("↶", editor.undo, "Undo")];
  keys.push(...SYMBOLS.map((symbol) => key(symbol, () => editor.type(symbol))));
  const row = element("div", { class: "symbol-keys screen-only" }, ...keys);
  // The editor keeps the focus, and so the keyboard stays up.
  row.addEventListener("mousedown", (event) => event.preventDefault());
  return row;
}
