// The reader's work, kept in this browser. Each exercise and cell has an entry of its own, so two tabs lose nothing.
import { element } from "./dom.js";

// Several books may share a host.
const PREFIX = `bdt:${new URL("../..", import.meta.url).pathname}:`;
const unsaved = new Map();
let warning;

export function load(key) {
  try {
    return JSON.parse(unsaved.get(key) ?? localStorage.getItem(PREFIX + key));
  } catch {
    return null;
  }
}

export function save(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, JSON.stringify(value));
  }
  if (unsaved.size && !warning) {
    const words = "This browser is not keeping your work: its storage is full or turned off. Download the notebook before you leave.";
    warning = document.body.appendChild(element("p", { class: "not-kept screen-only", role: "alert" }, words));
  }
}

// Another tab has written it, perhaps while this page waited in the browser's history.
export function whenChangedElsewhere(key, act) {
  addEventListener("storage", (event) => [null, PREFIX + key].includes(event.key) && act());
  addEventListener("pageshow", (event) => event.persisted && act());
}
