// A plain box to type in, which can become an editor for code. If that fails to load, the plain box still works.
import { button, element } from "./dom.js";
import { symbolKeys } from "./symbol_keys.js";

export class TextBox {
  #area;
  #editor = null;
  #loading = null;
  #copy = element("pre", { class: "printed" });
  #label;
  #changed;
  #submit;

  // Without "submit", which Shift+Enter calls, it is for prose.
  constructor(text, label, changed, submit) {
    [this.#label, this.#changed, this.#submit] = [label, changed, submit];
    const forCode = { spellcheck: "false", autocapitalize: "off", autocorrect: "off", autocomplete: "off" };
    this.#area = element("textarea", { "aria-label": label, ...(submit && forCode) });
    this.#area.addEventListener("input", () => this.#edited());
    this.node = element("div", { class: `text-box ${submit ? "code" : "prose"}` }, this.#area, this.#copy);
    this.value = text;
    if (!submit) return;
    this.#area.addEventListener("focus", () => this.upgrade());
    this.#area.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !event.shiftKey) return;
      event.preventDefault();
      submit();
    });
  }

  get value() {
    return this.#editor?.text() ?? this.#area.value;
  }

  set value(text) {
    if (this.#editor) this.#editor.replace(text);
    else this.#area.value = text;
    this.#mirror();
  }

  focus() {
    (this.#editor ?? this.#area).focus();
  }

  upgrade() {
    this.#loading ??= import("./editor.js").then(({ makeEditor }) => {
      const focused = document.activeElement === this.#area;
      this.#editor = makeEditor(this.#area, this.#label, () => this.#edited(), this.#submit);
      this.#area.replaceWith(this.#editor.node);
      const help = element("p", { class: "key-help screen-only" }, "Shift+Enter runs. Esc, then Tab, leaves the editor.");
      this.node.append(symbolKeys(this.#editor), help);
      this.node.addEventListener("focusin", () => this.node.classList.add("used"));
      if (focused) this.#editor.focus();
    }, () => { this.#loading = null; });
  }

  // Puts the original back. What that replaces can be had again, until the reader types something else.
  resetButton(original) {
    let replaced = null;
    const reset = button("Reset", () => {
      const next = this.value === original ? replaced ?? original : original;
      if (next === original && this.value !== original) replaced = this.value;
      this.value = next;
      this.#edited();
    });
    const relabel = () => {
      if (this.value !== original) replaced = null;
      reset.textContent = replaced === null ? "Reset" : "Undo reset";
      reset.hidden = this.value === original && replaced === null;
    };
    this.node.addEventListener("text", relabel);
    relabel();
    return reset;
  }

  #edited() {
    this.#mirror();
    this.#changed(this.value);
  }

  // A box shows only a part of a long text on paper, so a copy is printed.
  #mirror() {
    this.#copy.textContent = this.value;
    this.#area.rows = Math.max(this.value.split("\n").length, this.#submit ? 1 : 5);
    this.node.dispatchEvent(new Event("text"));
  }
}
