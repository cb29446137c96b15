// The front page's explorer shows once, for four seconds, that it moves. The reader's first touch or key ends that.
{
  const explorer = document.querySelector('[data-page="index"] .explorer');
  let touched = matchMedia("(prefers-reduced-motion: reduce)").matches;

  async function demonstrate() {
    const menus = [...explorer.querySelectorAll("select")];
    const moves = [1, -1].flatMap((step) => menus.map((menu) => [menu, step]));
    for (const [menu, step] of moves) {
      await new Promise((done) => setTimeout(done, 4000 / moves.length));
      if (touched) return;
      menu.selectedIndex = (menu.selectedIndex + step + menu.length) % menu.length;
      menu.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }

  if (explorer) {
    for (const kind of ["pointerdown", "focusin"]) explorer.addEventListener(kind, () => { touched = true; });
    new IntersectionObserver(([seen], observer) => {
      if (seen.intersectionRatio < 0.5) return;
      observer.disconnect();
      demonstrate();
    }, { threshold: 0.5 }).observe(explorer);
  }
}
