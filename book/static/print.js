// Paper cannot be unfolded, so everything is opened for it. print.css then leaves out a sheet's hints and solutions,
// unless its box is ticked.
{
  let folded = [];
  addEventListener("beforeprint", () => {
    folded.push(...document.querySelectorAll("article details:not([open])"));
    for (const fold of folded) fold.open = true;
  });
  addEventListener("afterprint", () => {
    for (const fold of folded) fold.open = false;
    folded = [];
  });
  document.getElementById("print-sheet")?.addEventListener("click", () => print());
}
