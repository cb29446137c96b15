"""Finding TeX in Markdown as Jupyter does, and turning it into MathML, which a browser shows with no script."""

import re
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from typing import Any

from math_core import LatexError, LatexToMathML

from bdt_course.grading.tex_macros import Macros

# MathJax commands that make links, set styles or load more commands; and definitions, which could spell them.
ACTIVE_TEX = re.compile(r"\\(?=(?:href|url|style|class|cssId|require|mmlToken|unicode|bbox|def|let|(?:re)?new[ce]))")
# MathJax remembers these, so one student's would change the next one's formulas.
_LASTING_TEX = re.compile(r"\\(?:[gex]def|Declare|New|setOptions|mathtoolsset|\w*tagform|provide)")

MATH_STYLE = """
math { font-family: "STIX Two Math", "Cambria Math", "Latin Modern Math", "Noto Sans Math",
    "DejaVu Math TeX Gyre", math }
math[display=block] { overflow: auto hidden; padding: .4em 0 }
mrow[notation~=box] { border: 1px solid; padding: .2em }
mrow[notation*=strike] { --line: transparent 46%, currentcolor 48% 52%, transparent 54% }
mrow[notation*=strike] { background: linear-gradient(to bottom right, var(--line)) }
mrow[notation=downdiagonalstrike] { background: linear-gradient(to top right, var(--line)) }
"""

# A formula ends with its paragraph at the latest, and a dollar inside \text does not end it.
_BODY = r"((?>\\(?:text\w*|mbox)\{[^{}]*\}|\\.|(?!\n[ \t]*\n).){1,4000}?)"
_CODE_OR_FORMULA = re.compile(
    rf"""^(?P<fence>```+|~~~+)[^`\n]*\n.*?^(?P=fence) | (?P<ticks>`++)[^\n]{{1,4000}}?(?P=ticks) | \\[$`]
    | \$\${_BODY}\$\$ | \\\\\[{_BODY}\\\\\] | (?P<whole>\\begin\{{(?P<name>[a-z]+\*?)\}}{_BODY}\\end\{{(?P=name)\}})
    | \$(?!\$)(?P<dollar>{_BODY})\$ | \\\\\((?P<bracket>{_BODY})\\\\\)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# Characters for private use, which mean nothing to Markdown.
PLACE = re.compile("\ue000(\\d+)\ue001")

# What MathJax takes and the converter does not, in terms that it does.
_MACROS = {
    "mbox": r"\text{#1}",
    "hbox": r"\text{#1}",
    "pmb": r"\boldsymbol{#1}",
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    "cancelto": r"\cancel{#2}^{#1}",
    "tag": r"\qquad\text{(#1)}",
    **dict.fromkeys(("tiny", "small", "normalsize", "large", "Large", "LARGE", "huge", "Huge"), ""),
}
_CONVERTER = LatexToMathML(macros=_MACROS, allow_unreliable_rendering=True, fancy_error=False)
_ENVIRONMENTS = {"split": "aligned", "smallmatrix": "matrix", "align": "aligned", "gather": "gathered"}
_REWRITES: list[tuple[str, Any]] = [
    (r"\\(begin|end)\{equation\*?\}|\\label\{[^{}]*\}|\\nonumber|\\notag", ""),
    (r"\\begin\{eqnarray\*?\}", r"\\begin{array}{rcl}"),
    (r"\\end\{eqnarray\*?\}", r"\\end{array}"),
    (rf"\\(begin|end)\{{({'|'.join(_ENVIRONMENTS)})\*?\}}", lambda m: rf"\{m[1]}{{{_ENVIRONMENTS[m[2]]}}}"),
    (r"\\(?:text|mbox)\{[^{}$]*+\$[^{}]*\}", lambda m: re.sub(r"(?<!\\)\$([^$]*)\$", r"}\1\\text{", m[0])),
    (r"\\mathop\{\\(?:mathrm|text)\{([^{}]*)\}\}(?:\\limits)?", r"\\operatorname*{\1}"),
]


@dataclass(frozen=True)
class Formula:
    source: str
    tex: str
    block: bool


def without_formulas(markdown: str) -> tuple[str, list[Formula]]:
    """Each is replaced by its ``PLACE``, so that its bars, stars and backslashes are not read as Markdown."""
    formulas: list[Formula] = []
    macros = Macros()

    def set_aside(found: re.Match[str]) -> str:
        inline, block = found["dollar"] or found["bracket"], found[3] or found[4] or found["whole"]
        if not (inline or block):
            return found[0]
        formulas.append(Formula(found[0], macros.written_out(inline or block), not inline))
        return f"\ue000{len(formulas) - 1}\ue001"

    return _CODE_OR_FORMULA.sub(set_aside, markdown.replace("\r\n", "\n").replace("\ue000", "")), formulas


def for_mathjax(formula: Formula) -> str | None:
    """None if a marker's browser should not be given it."""
    if _is_active(formula.tex):
        return None
    # MathJax refuses a label that it has met in an earlier answer.
    tex = escape(re.sub(r"\\label\b", r"\\vphantom", formula.tex))
    return '<span class="mathjax_process">' + (rf"\[{tex}\]" if formula.block else rf"\({tex}\)") + "</span>"


def mathml(tex: str, block: bool) -> str:
    """Raises ``LatexError``."""
    for pattern, replacement in _REWRITES:
        tex = re.sub(pattern, replacement, tex)
    return _CONVERTER.convert_with_local_state(tex, displaystyle=block)


def as_mathml(formula: Formula) -> str:
    """What cannot be converted faithfully is shown as it was typed."""
    with suppress(LatexError):
        if not _is_active(formula.tex):
            html = mathml(formula.tex, formula.block)
            # Only some browsers draw menclose, so MATH_STYLE draws it for all.
            return re.sub(r"(?<=[</])menclose\b", "mrow", html)
    return f"<code>{escape(formula.source)}</code>"


def _is_active(tex: str) -> bool:
    return bool(ACTIVE_TEX.search(tex) or _LASTING_TEX.search(tex))
