// Paper cannot be unfolded or scrolled, so everything is opened and loaded for it. print.css then leaves out a
// sheet's hints and solutions, unless its box is ticked.
{
  let folded = [];
  addEventListener("beforeprint", () => {
    folded.push(...document.querySelectorAll("article details:not([open])"));
    for (const fold of folded) fold.open = true;
    for (const image of document.images) image.loading = "eager";
  });
  addEventListener("afterprint", () => {
    for (const fold of folded) fold.open = false;
    folded = [];
  });
  document.getElementById("print-sheet")?.addEventListener("click", () => print());
}
