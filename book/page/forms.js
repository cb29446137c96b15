// The ways to give an answer. Each has a "blank" value, shows a value, and writes one as the notebook's answer cell.
import { element, fill, whenNear } from "./dom.js";
import { order } from "./order.js";
import { TextBox } from "./text_box.js";

function code(box, label, changed, submit) {
  const stub = box.querySelector(".stub");
  const blank = stub.textContent;
  const text = new TextBox(blank, label, changed, submit);
  stub.replaceWith(text.node);
  whenNear(box, () => text.upgrade());
  const append = (lines) => {
    if (!text.value.includes(lines)) changed((text.value = `${text.value.trimEnd()}\n\n\n${lines}\n`));
  };
  return { blank, append, show: (value) => { text.value = value; }, source: (value) => value, buttons: [text.resetButton(blank)] };
}

function written(box, label, changed) {
  const text = new TextBox("", label, changed);
  const note = "Only a person can mark this one. What you write is kept, and goes into your download.";
  box.append(text.node, element("p", { class: "note screen-only" }, note));
  return { blank: "", show: (value) => { text.value = value; }, source: (value) => value };
}

function fields(box, label, changed, submit) {
  const inputs = [...box.querySelectorAll(".fields input")];
  for (const input of inputs) {
    Object.assign(input, { autocapitalize: "off", autocomplete: "off", spellcheck: false, enterKeyHint: "go" });
    input.addEventListener("input", () => changed(inputs.map((each) => each.value)));
    input.addEventListener("keydown", (event) => event.key === "Enter" && submit());
  }
  return {
    blank: inputs.map(() => ""),
    show: (values) => inputs.forEach((input, place) => { input.value = values[place] ?? ""; }),
    source: (values) => fill(box.dataset.template, values.map(expression)),
    fields: (values) => inputs.map((input, place) => [input.closest("[data-part]").dataset.part, expression(values[place])]),
  };
}

// A number as people type it, as Python. "1,500" may be either of two, so it is left for the card to ask about.
function expression(typed = "") {
  const python = typed
    .replace(/(?<=[\d)])²/g, "^2")
    .replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
    .trim()
    .replace(/[−–]/g, "-")
    .replace(/[×·]/g, "*")
    .replace(/÷/g, "/")
    .replaceAll("^", "**")
    .replace(/\b(\d+),(\d+)\b/g, (all, whole, rest) => (rest.length === 3 && +whole ? all : `${whole}.${rest}`))
    .replace(/([\d.]+)\s*%$/, "($1 / 100)")
    .replace(/√/g, "sqrt ")
    .replace(/π/g, "pi")
    .replace(/\bln(?![a-z])/gi, "log ")
    // Only where the number ends its term: "log 7 / 2" may be either of two.
    .replace(/\b(sqrt|exp|log) +([\d.]+)(?=\s*($|[-+)]))/gi, "$1($2)")
    .replace(/(?<![\w.])(sqrt|exp|log|log2|log10|pi|e)\b/gi, (name) => `np.${name.toLowerCase()}`);
  return python || "...";
}

export const FORMS = { code, fields, order, written };
