// Shows the frame that was drawn for the controls' present setting. A frame is fetched only when it is wanted.
for (const explorer of document.querySelectorAll(".explorer")) {
  const controls = [...explorer.querySelectorAll("input, select")];
  const [picture, words, trouble] = [".picture", ".words span", ".trouble"].map((part) => explorer.querySelector(part));
  const setting = () => controls.map((control) => control.value).join("-");
  const frames = new Map();
  explorer.dataset.shown = setting();

  const load = (name) =>
    new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src: `${explorer.dataset.frames}/${name}.js` });
      script.onload = script.onerror = () => {
        script.remove();
        script.frame ? resolve(script.frame) : reject();
      };
      document.head.append(script);
    });

  function show(name) {
    const frame = frames.get(name);
    for (const layout of ["wide", "narrow"]) picture.querySelector(`.${layout} .moving`).innerHTML = frame[layout];
    picture.setAttribute("aria-label", `${explorer.dataset.alt} Now: ${frame.words}.`);
    words.textContent = frame.words;
    explorer.dataset.shown = name;
  }

  // One request at a time: on a slow line a drag skips frames, and the last setting is always the one shown.
  async function catchUp() {
    if (explorer.classList.contains("loading")) return;
    explorer.classList.add("loading");
    trouble.textContent = "";
    while (explorer.dataset.shown !== setting()) {
      const name = setting();
      try {
        if (!frames.has(name)) frames.set(name, await load(name));
        show(name);
      } catch {
        if (name !== setting()) continue;
        trouble.textContent = "The picture for this setting did not load. Move a control to try again.";
        break;
      }
    }
    explorer.classList.remove("loading");
  }

  for (const control of controls) {
    control.disabled = false;
    control.addEventListener("input", () => {
      if (control.dataset.texts) {
        const text = control.dataset.texts.split(" ")[control.value];
        control.setAttribute("aria-valuetext", text);
        control.parentNode.querySelector(".value").textContent = text;
      }
      catchUp();
    });
  }
}
