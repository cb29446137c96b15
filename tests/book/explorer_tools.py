"""Driving the site's explorers in a browser."""

import pytest


def move_each_control(page):
    """From the keyboard, until the picture changes. Some settings may rightly look the same as others."""
    for explorer in page.locator(".explorer").all():
        for control in explorer.locator("input, select").all():
            before, start = shown_frame(page, explorer), control.input_value()
            for key in ("Home", "End", "ArrowUp" if control.get_attribute("type") is None else "ArrowLeft"):
                control.press(key)
                if shown_frame(page, explorer) != before:
                    break
            else:
                pytest.fail(f"{control.evaluate('c => c.parentNode.firstChild.textContent')} changes nothing")
            control.evaluate("(c, start) => { c.value = start; c.dispatchEvent(new Event('input')) }", start)
            assert shown_frame(page, explorer) == before


def shown_frame(page, explorer):
    """The picture's moving parts, once they have caught up with the controls."""
    return page.wait_for_function(
        """explorer => {
            const setting = [...explorer.querySelectorAll("input, select")].map((c) => c.value).join("-");
            return explorer.dataset.shown === setting && [...explorer.querySelectorAll(".moving *")].map((part) =>
                [part.textContent, ...part.getAttributeNames().sort().map((name) => part.getAttribute(name))]);
        }""",
        arg=explorer.element_handle(),
        timeout=10_000,
    ).json_value()
