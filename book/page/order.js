// A proof's steps, moved between two lists. The buttons do all that dragging does. The value is the letters chosen.
import { button, element, fill, whenNear } from "./dom.js";

export function order(box, label, changed) {
  const spare = box.querySelector(".steps");
  const proof = element("ol", { class: "steps proof-so-far", "aria-label": label });
  const said = element("p", { class: "visually-hidden", role: "status" });
  const steps = new Map([...spare.children].map((step) => [step.dataset.letter, step]));
  const chosen = () => [...proof.children].map((step) => step.dataset.letter);

  function show(letters) {
    proof.replaceChildren(...[...letters].flatMap((letter) => steps.get(letter) ?? []));
    spare.replaceChildren(...[...steps].flatMap(([letter, step]) => (letters.includes(letter) ? [] : step)));
  }

  // A place of null is out of the proof.
  function move(letter, place) {
    const letters = chosen().filter((each) => each !== letter);
    if (place !== null) letters.splice(Math.max(place, 0), 0, letter);
    show(letters.join(""));
    const now = letters.indexOf(letter) + 1;
    said.textContent = now ? `${letter} is step ${now} of ${letters.length}.` : `${letter} is out of your proof.`;
    changed(letters.join(""));
  }

  for (const [letter, step] of steps) {
    const at = () => chosen().indexOf(letter);
    const key = (kind, sign, name, place, next) => button(sign, ({ currentTarget }) => {
      const neighbour = step.nextElementSibling ?? step.previousElementSibling;
      move(letter, place());
      // Moving a step takes the focus from it. After adding or removing one, the reader is still in the same list.
      (next ? neighbour?.querySelector(`.${kind}`) ?? step.querySelector(next) : currentTarget).focus({ preventScroll: !!next });
    }, { class: kind, "aria-label": name });
    step.append(element("span", { class: "moves screen-only" },
      key("add", "Add", `Add step ${letter}`, () => steps.size, ".remove"),
      key("up", "↑", `Move step ${letter} up`, () => at() - 1),
      key("down", "↓", `Move step ${letter} down`, () => at() + 1),
      key("remove", "×", `Remove step ${letter}`, () => null, ".add")));
  }

  // The proof grows below the steps, so that adding one does not push the next from under the finger.
  spare.before(element("p", { class: "list-title" }, "Steps to choose from"));
  spare.after(element("p", { class: "list-title" }, "Your proof"), proof, said);
  whenNear(box, () => import("sortablejs").then(({ default: Sortable }) => {
    const onEnd = ({ item, to, newIndex }) => move(item.dataset.letter, to === proof ? newIndex : null);
    // By its letter alone, so that a finger on the text still scrolls the page.
    const options = { group: box.dataset.name, handle: "li > b", animation: 120, forceFallback: true, onEnd };
    Sortable.create(spare, { ...options, sort: false });
    Sortable.create(proof, options);
  }, () => {}));
  return { blank: "", show, source: (letters) => fill(box.dataset.template, [letters]) };
}
