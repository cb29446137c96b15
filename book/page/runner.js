// The row of buttons under a cell or an answer, which says how its run is going.
import { button, element } from "./dom.js";
import { Stopped } from "./python.js";

const STAGES = {
  loading: "Starting Python. The first time, this fetches about 19 MB.",
  waiting: "Waiting for other code on this page.",
  running: "Running…",
};
const LONG = "Still running. If it should have ended, stop it and look for an endless loop.";
const LONG_MILLISECONDS = 8000;
const OPENING_PIXELS = 240;

export class Runner {
  #python;
  #busy = false;
  #go;
  #stop;
  #status = element("span", { class: "status", role: "status" });

  constructor(python, verb, subject, pressed, ...others) {
    this.#python = python;
    this.#go = button(verb, pressed, { class: "go", "aria-label": `${verb} ${subject}` });
    this.#stop = button("Stop", () => python.stop(), { class: "stop", hidden: "" });
    this.bar = element("div", { class: "run-bar screen-only" }, this.#go, ...others, this.#stop, this.#status);
  }

  focus() {
    this.#go.focus();
  }

  say(words, trouble = false) {
    this.#status.textContent = words;
    this.#status.classList.toggle("trouble", trouble);
  }

  // A result may arrive below the screen's edge, where it would seem that nothing had happened.
  // The page moves to show how it opens, unless the reader has gone elsewhere, and keeps these buttons in sight.
  reveal(result) {
    if (!result) return;
    const { offsetTop, height } = visualViewport;
    const bar = this.bar.getBoundingClientRect(), { top, bottom } = result.getBoundingClientRect();
    const room = bar.top - offsetTop - parseFloat(getComputedStyle(this.bar).scrollMarginTop);
    const by = Math.min(Math.min(bottom + 8, top + OPENING_PIXELS) - offsetTop - height, room);
    const behavior = matchMedia("(prefers-reduced-motion)").matches ? "instant" : "smooth";
    if (by > 0 && bar.top < offsetTop + height) scrollBy({ top: by, behavior });
  }

  // Gives Python's reply, or nothing if there is none.
  async run(request) {
    if (this.#busy) return null;
    let timer;
    const report = (stage) => {
      this.say(STAGES[stage]);
      if (stage === "running") timer ??= setTimeout(() => this.say(LONG), LONG_MILLISECONDS);
    };
    this.#setBusy(true);
    try {
      const reply = await this.#python.run(request, report);
      this.say("");
      return reply;
    } catch (error) {
      this.say(error.message, !(error instanceof Stopped));
      return null;
    } finally {
      clearTimeout(timer);
      this.#setBusy(false);
    }
  }

  #setBusy(busy) {
    this.#busy = busy;
    if (document.activeElement === this.#stop) this.focus();
    this.#stop.hidden = !busy;
    // A button that is really disabled would drop the keyboard's place.
    this.#go.setAttribute("aria-disabled", busy);
  }
}
