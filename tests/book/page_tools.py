"""Screens, and faults that any page of the site may have."""

import re
from importlib.resources import files

DESKTOP, PHONE = {"width": 1400, "height": 900}, {"width": 360, "height": 740}
RAW_MARKUP = re.compile(r".{0,30}(?:\$|\\[A-Za-z(\[]|\*\*|`|</?[a-z]+[ >]|\]\(|\|:?--|^#+ \w|YOUR ANSWER).{0,30}", re.M)

# The insides of formulas are most of a chapter's elements, and no rule applies to them.
_AXE = """async () => {
    document.querySelectorAll("math").forEach((math) => math.replaceChildren(math.textContent));
    const results = await axe.run(document, {resultTypes: ["violations"]});
    return results.violations.filter((rule) => ["serious", "critical"].includes(rule.impact))
        .map((rule) => `${rule.id}: ${rule.nodes[0].html} ${rule.nodes[0].failureSummary}`);
}"""


def serious_faults(page):
    """Of accessibility, by axe-core."""
    page.evaluate(files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8"))
    return page.evaluate(_AXE)
