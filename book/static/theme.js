// Sets body[data-theme] to the reader's choice, or else to the system's. Paper is always light.
{
  const system = matchMedia("(prefers-color-scheme: dark)");
  let choice = null;
  // A browser may refuse storage, and the choice then lasts for one page.
  try { choice = localStorage.getItem("theme"); } catch {}

  const isDark = () => choice === "dark" || (choice !== "light" && system.matches);
  const show = () => {
    document.body.dataset.theme = isDark() ? "dark" : "light";
    document.getElementById("dark-theme")?.setAttribute("aria-pressed", isDark());
  };

  show();
  system.addEventListener("change", show);
  addEventListener("beforeprint", () => { document.body.dataset.theme = "light"; });
  addEventListener("afterprint", show);
  addEventListener("DOMContentLoaded", () => {
    const button = document.getElementById("dark-theme");
    button.hidden = false;
    button.addEventListener("click", () => {
      choice = isDark() ? "light" : "dark";
      show();
      try { localStorage.setItem("theme", choice); } catch {}
    });
    show();
  });
}
