// Presents a deck: one slide at a time, and a proof one step at a time. The address has the slide's number.
const deck = (() => {
  const slides = [...document.querySelectorAll(".slide")];
  const [tools, contents, said] = [".tools", "dialog", ".said"].map((part) => document.querySelector(part));
  const onlyTheLecture = tools.querySelector("input");
  const body = document.body;
  const SWIPE_PIXELS = 50;
  const REST_MILLISECONDS = 3000;
  let current = slides[0];
  let typed = "";

  const steps = (slide) => [...slide.querySelectorAll(".step")];
  const onTheWay = (slide) => !onlyTheLecture.checked || "minute" in slide.dataset;
  const following = () => slides.slice(slides.indexOf(current) + 1).find(onTheWay);
  const preceding = () => slides.slice(0, slides.indexOf(current)).findLast(onTheWay);

  // A proof opens with its claim alone. Where it runs on from the slide before, a new step is due at once.
  function stepsAtFirst(slide) {
    const title = (each) => each?.querySelector("h2")?.textContent;
    return title(slide) === title(slide.previousElementSibling) ? 1 : 0;
  }

  function show(slide, stepCount = stepsAtFirst(slide)) {
    const sameSlide = slide === current;
    if (!sameSlide && current.contains(document.activeElement)) document.activeElement.blur();
    current.classList.remove("current");
    current = slide;
    current.classList.add("current");
    steps(slide).forEach((step, place) => step.classList.toggle("to-come", place >= stepCount));
    const newStep = sameSlide && steps(slide)[stepCount - 1];
    said.textContent = newStep ? newStep.textContent : `${slide.ariaLabel}: ${slide.querySelector("h1, h2").textContent}`;
    history.replaceState(null, "", `${location.pathname}${onlyTheLecture.checked ? "?lecture" : ""}#${slide.id}`);
    dispatchEvent(new Event("slidechange"));
  }

  const stepsShown = () => current.querySelectorAll(".step:not(.to-come)").length;
  const goTo = (number) => show(slides[Math.min(parseInt(number), slides.length) - 1] ?? current);

  const actions = {
    forward() {
      if (current.querySelector(".to-come")) show(current, stepsShown() + 1);
      else if (following()) show(following());
    },
    back() {
      if (stepsShown() > stepsAtFirst(current)) show(current, stepsShown() - 1);
      else if (preceding()) show(preceding(), steps(preceding()).length);
    },
    first: () => show(slides[0]),
    last: () => show(slides.at(-1)),
    blank: () => body.classList.toggle("blank"),
    contents: () => contents.showModal(),
    fullScreen: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.()),
    notes: () => dispatchEvent(new Event("noteswanted")),
  };
  // Clickers send Page Down and Page Up, or arrows, and B or a full stop for their third button.
  const KEYS = {
    PageDown: "forward", ArrowRight: "forward", ArrowDown: "forward", " ": "forward",
    PageUp: "back", ArrowLeft: "back", ArrowUp: "back", Home: "first", End: "last",
    b: "blank", ".": "blank", c: "contents", "?": "contents", f: "fullScreen", n: "notes",
  };

  function act(name) {
    // The first press brings a black screen back to the slide that it hid.
    actions[body.classList.contains("blank") ? "blank" : name]();
  }

  function belongsToControl({ target, key }) {
    if (key.startsWith("Page")) return false;
    if (target.matches("select")) return true;
    if (target.matches("[type=range]")) return /^(Arrow|Home|End)/.test(key);
    return (key === " " && target.matches("button, input")) || (key === "Enter" && !typed);
  }

  function onKey(event) {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (event.ctrlKey || event.metaKey || event.altKey || contents.open) return;
    if (key === "Escape") event.target.blur();
    if (belongsToControl(event)) return;
    if (key === "Enter") goTo(typed);
    typed = /^\d$/.test(key) ? typed + key : "";
    if (key in KEYS) act(key === " " && event.shiftKey ? "back" : KEYS[key]);
    if (key in KEYS || key === "Enter") event.preventDefault();
  }

  let touch, rest;
  function wake() {
    body.classList.remove("resting");
    clearTimeout(rest);
    rest = setTimeout(() => body.classList.add("resting"), REST_MILLISECONDS);
  }

  addEventListener("keydown", onKey);
  // The tools would cover the question that an explorer is answering.
  const awayFromExplorer = (event) => !event.target.closest?.(".explorer");
  addEventListener("pointermove", (event) => event.pointerType === "mouse" && awayFromExplorer(event) && wake());
  addEventListener("click", (event) => awayFromExplorer(event) && wake());
  addEventListener("pointerdown", (event) => {
    const swipes = event.pointerType !== "mouse" && event.isPrimary && !event.target.closest(".controls, dialog");
    touch = swipes ? event : null;
  });
  addEventListener("pointerup", (event) => {
    if (!touch) return;
    const [across, down] = [event.clientX - touch.clientX, event.clientY - touch.clientY];
    if (Math.abs(across) > Math.max(SWIPE_PIXELS, Math.abs(down))) act(across < 0 ? "forward" : "back");
  });
  tools.addEventListener("click", (event) => {
    // After a click with the mouse, Space should move the slides and not press the button again.
    if (event.detail) setTimeout(() => tools.querySelector(":focus")?.blur());
    if (event.target.dataset.does) act(event.target.dataset.does);
  });
  onlyTheLecture.addEventListener("change", () => show(current, stepsShown()));
  contents.addEventListener("click", (event) => event.target.closest("a") && contents.close());
  addEventListener("hashchange", () => goTo(location.hash.slice(1)));
  const fit = () => body.style.setProperty("--scale", Math.min(body.clientWidth / 1280, body.clientHeight / 720));
  addEventListener("resize", fit);

  onlyTheLecture.checked = new URLSearchParams(location.search).has("lecture");
  tools.hidden = false;
  body.classList.add("presenting");
  fit();
  goTo(location.hash.slice(1));
  wake();
  return { current: () => current, following, onKey };
})();
