// The speaker's window: this slide, the next, the notes and a clock. The deck's keys work in it too.
(() => {
  let speaker, started, ticking;
  const part = (name) => speaker.document.querySelector(name);

  function tick() {
    if (speaker.closed) return clearInterval(ticking);
    const slide = deck.current();
    // The lecture starts when the title slide is left.
    if (!slide.previousElementSibling) started = Date.now();
    const plan = "minute" in slide.dataset ? `planned for minute ${slide.dataset.minute}` : "not part of the lecture";
    part(".clock").textContent = `${slide.ariaLabel}, ${plan}. Now: minute ${Math.floor((Date.now() - started) / 60000)}`;
  }

  function fill() {
    if (!speaker || speaker.closed) return;
    const copies = [deck.current(), deck.following()].filter(Boolean).map((slide) => slide.cloneNode(true));
    part(".script").replaceChildren(...copies[0].querySelector(".notes").children);
    part(".script").scrollTop = 0;
    part(".previews").replaceChildren(...copies);
    tick();
  }

  function open() {
    if (speaker && !speaker.closed) return speaker.focus();
    speaker = window.open("", "", "width=1200,height=720");
    if (!speaker) return alert("The browser blocked the window for the notes. Allow pop-ups for this site.");
    speaker.document.write(`<!doctype html><html lang="en"><title>Speaker's notes</title>
      <body class="speaker" data-theme="light"><p class="clock"></p><div class="previews" inert></div>
      <main class="script" tabindex="0"></main>`);
    speaker.document.close();
    speaker.document.head.append(...[...document.querySelectorAll("link")].map((link) => link.cloneNode()));
    speaker.addEventListener("keydown", deck.onKey);
    started = Date.now();
    ticking = setInterval(tick, 1000);
    fill();
  }

  addEventListener("noteswanted", open);
  addEventListener("slidechange", fill);
  addEventListener("pagehide", () => speaker?.close());
})();
