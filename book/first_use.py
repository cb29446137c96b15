"""Where a link from the glossary or the notation lands: at the paragraph that brings in its term or symbol."""

import re
from collections.abc import Callable

from bs4 import NavigableString, Tag

from book.built_pages import Entry, Page

Test = Callable[[Tag], bool]

_TEX_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[^\s{}]")


def first_use(mention: NavigableString, source: Page, page: Page, scope: Entry) -> str | None:
    """The anchor of a block in ``scope``, the chapter or section that the mention names."""
    if source.name not in ("glossary", "notation") or scope.kind not in ("h1", "h2"):
        return None
    entry = next((entry for entry in source.entries[1:] if _holds(entry.element, mention) and entry.kind != "h2"), None)
    if entry is None:
        return None
    blocks = [
        (owner, block)
        for owner in page.entries
        if owner is scope or _holds(scope.element, owner.element)
        for block in page.blocks[owner]
    ]
    blocks.sort(key=lambda pair: (pair[1].sourceline, pair[1].sourcepos))
    for test in _tests_for_term(entry.title) if entry.kind == "term" else _tests_for_symbol(entry):
        for owner, block in blocks:
            if test(block):
                return owner.anchor if owner.kind == "statement" else str(block["id"])
    return None


def _holds(outer: Tag, inner: Tag | NavigableString) -> bool:
    return any(parent is outer for parent in inner.parents)


def _tests_for_term(term: str) -> list[Test]:
    """The text sets a term in bold where it defines it, perhaps with another ending or among other words."""
    stems = [rf"{word[: max(4, len(word) - 2)]}\w*" for word in re.findall(r"\w+", term)]
    whole, first = (re.compile(r"\b" + r"\W+".join(words), re.IGNORECASE) for words in (stems, stems[:1]))
    return [
        _in_bold(whole.fullmatch),
        _in_bold(whole.search),
        _in_bold(first.match),
        lambda block: bool(whole.search(block.get_text())),
    ]


def _in_bold(matches: Callable[[str], object]) -> Test:
    return lambda block: any(matches(bold.get_text()) for bold in block.find_all("strong"))


def _tests_for_symbol(row: Entry) -> list[Test]:
    """Of a list of symbols, all together say more than any one. Failing that, the text may define their meaning."""
    symbols, meaning, *_ = row.element.find_all("td")
    wanted = _formulas(symbols)

    def present(block: Tag) -> list[bool]:
        formulas = "".join(_formulas(block))
        return [symbol in formulas for symbol in wanted]

    return [lambda block: all(present(block)), lambda block: any(present(block)), *_tests_for_term(meaning.text)]


def _formulas(block: Tag) -> list[str]:
    """With a space around each token, so that ``t`` is not found in ``\\theta`` or in a word."""
    formulas = [block] if "tex" in block.get_attribute_list("class") else block.find_all(class_="tex")
    texts = (re.sub(r"\\(?:text|operatorname)\{[^{}]*\}", "", formula.get_text()) for formula in formulas)
    return [f" {' '.join(_TEX_TOKEN.findall(text))} " for text in texts]
