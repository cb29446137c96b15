// A formula, table or line of code that is too wide scrolls sideways. The keyboard must be able to reach it,
// and the eye must see on which side there is more.
function markScrollers() {
  const boxes = [...document.querySelectorAll("article :is(.highlight > pre, .displayed > .formula, .table-wrapper)")];
  const wide = new Set(boxes.filter((box) => box.scrollWidth > box.clientWidth + 1));
  for (const box of boxes) {
    if (wide.has(box)) {
      box.tabIndex = 0;
      showWhereMoreIs(box);
    } else {
      box.removeAttribute("tabindex");
      delete box.dataset.more;
    }
  }
}

function showWhereMoreIs(box) {
  const left = box.scrollLeft > 1, right = box.scrollLeft + box.clientWidth < box.scrollWidth - 1;
  box.dataset.more = `${left ? "left" : ""} ${right ? "right" : ""}`;
}

// Opening an answer and turning the phone both change the article's size.
new ResizeObserver(markScrollers).observe(document.querySelector("article"));
document.fonts.addEventListener("loadingdone", markScrollers);
addEventListener("scroll", ({ target }) => target.dataset?.more && showWhereMoreIs(target), { capture: true });
