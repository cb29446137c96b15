// Python in a worker, started when first needed. Every run starts from nothing, so to stop one is to end the worker.
export class Stopped extends Error {}

const NOT_LOADED = "Python could not be loaded. Check your connection, and try again. Your work is kept.";
const CRASHED = "Python ran out of memory, or broke down. Look for a runaway loop or recursion. Your work is kept.";

export class Python {
  #opening;
  #worker = null;
  #ready = false;
  // The worker answers in order.
  #waiting = [];

  constructor(chapter, notebook) {
    this.#opening = { chapter, notebook };
  }

  start() {
    if (this.#worker) return;
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.#worker.onerror = (event) => this.#fail(event.message);
    this.#worker.onmessage = ({ data }) => {
      if ("failure" in data) return this.#fail(data.failure);
      this.#ready = true;
      if (data.reply) this.#waiting.shift().resolve(JSON.parse(data.reply));
      this.#report();
    };
    this.#worker.postMessage(this.#opening);
  }

  // The stage that it reports is "loading", "waiting" or "running".
  run(request, report) {
    return new Promise((resolve, reject) => {
      this.start();
      this.#waiting.push({ resolve, reject, report });
      this.#worker.postMessage(JSON.stringify(request));
      this.#report();
    });
  }

  stop() {
    this.#end(new Stopped("Stopped. Your work is kept."));
  }

  #report() {
    this.#waiting.forEach(({ report }, place) => report(this.#ready ? (place ? "waiting" : "running") : "loading"));
  }

  #fail(cause) {
    console.warn(cause);
    this.#end(new Error(this.#ready ? CRASHED : NOT_LOADED));
  }

  #end(error) {
    if (this.#worker) {
      this.#worker.onmessage = this.#worker.onerror = null;
      this.#worker.terminate();
    }
    this.#worker = null;
    this.#ready = false;
    for (const { reject } of this.#waiting.splice(0)) reject(error);
  }
}
