// A drawer is a popover, so that a closed one is out of the keyboard's way. An open one must not hide the focus.
for (const drawer of document.querySelectorAll("nav[popover]")) {
  const close = () => drawer.matches(":popover-open") && drawer.hidePopover();
  drawer.addEventListener("click", ({ target }) => target.closest("a") && close());
  addEventListener("focusin", ({ target }) => drawer.contains(target) || target.popoverTargetElement === drawer || close());
}

// The page's contents show where the reader is.
{
  const links = [...document.querySelectorAll("#page-contents a")];
  const isReached = (link) => document.getElementById(link.hash.slice(1)).getBoundingClientRect().top < innerHeight / 4;
  let current;
  addEventListener("scroll", () => {
    const reached = links.findLast(isReached);
    if (reached === current) return;
    current?.removeAttribute("aria-current");
    current = reached;
    current?.setAttribute("aria-current", "location");
    const list = document.getElementById("page-contents");
    if (current && !list.matches(":hover, :focus-within")) list.scrollTop = current.offsetTop - list.clientHeight / 2;
  }, { passive: true });
}
