"""Markdown, with its formulas, as Typst's markup."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bdt_course.errors import CourseError
from bdt_course.grading.mathematics import PLACE, Formula, without_formulas
from bdt_course.text.places import Place, mentions
from bdt_course.typesetting.formulas import formula
from bdt_course.typesetting.literals import array, call, content, string

_PARSER = MarkdownIt("commonmark", {"typographer": True}).enable(["table", "strikethrough", "smartquotes"])
_STYLES = {"em": "emph", "strong": "strong", "s": "strike"}
_SET_OFF = ("table", "bullet_list", "ordered_list", "fence")
# In characters: a paragraph of about three lines, and code that stays on one.
_SHORT, _UNBROKEN = 250, 20
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_AROUND_DISPLAY = re.compile(r" *(\ue000(\d+)\ue001) *")


def markup(markdown: str, linked: Container[Place] = (), labelled: bool = False) -> str:
    """A mention of a ``linked`` place leads to its anchor. If ``labelled``, the first line will start with a label."""
    text, formulas = without_formulas(markdown)
    return _Writer(formulas, linked, labelled).children(SyntaxTreeNode(_PARSER.parse(text))).strip()


def phrase(markdown: str, linked: Container[Place] = ()) -> str:
    """A title or a caption, as an argument. It is no list even if it starts like one."""
    text, formulas = without_formulas(markdown)
    return content(_Writer(formulas, linked).children(SyntaxTreeNode(_PARSER.parseInline(text))))


@dataclass(frozen=True)
class _Writer:
    formulas: list[Formula]
    linked: Container[Place]
    labelled: bool = False

    def children(self, node: SyntaxTreeNode) -> str:
        # A mention may be split between two lines, so neighbouring texts are joined first.
        written, text = [], ""
        for child in node.children:
            if child.type in ("text", "softbreak"):
                text += " " if child.type == "softbreak" else child.content
            else:
                written += [*self._text(text), self._node(child)]
                text = ""
        return "".join([*written, *self._text(text)])

    def _node(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "inline":
                return self.children(node)
            case "paragraph" if self._leads_in(node):
                return call("block", content(self.children(node)), sticky="true", width="100%")
            case "paragraph":
                return self.children(node) + "\n" * (1 if node.hidden else 2)
            case "heading":
                return call("run-in", content(self.children(node)))
            case "em" | "strong" | "s":
                return f"#{_STYLES[node.type]}[{self.children(node)}]"
            case "code_inline":
                code = f"raw({string(self._as_typed(node.content))})"
                return f"#box({code})" if len(node.content) <= _UNBROKEN else f"#{code}"
            case "fence" | "code_block":
                return call("listing", string(self._as_typed(node.content).rstrip()), lang=string(node.info.strip()))
            case "link" if re.match(r"https?://", address := str(node.attrs["href"])):
                return f"#link({string(address)})[{self.children(node)}]"
            case "link":
                return self.children(node)
            case "bullet_list":
                return call("list", *self._each(node))
            case "ordered_list":
                return call("enum", *self._each(node), start=str(node.attrs.get("start", 1)))
            case "blockquote":
                return call("quote", content(self.children(node)), block="true")
            case "table":
                return self._table(node)
            case "hr":
                return call("line", length="100%")
            case "hardbreak":
                return "#linebreak()"
            case "html_inline" if re.fullmatch(r"<br\s*/?>", node.content):
                return "#linebreak()"
            case "html_inline" | "html_block" if not _COMMENT.sub("", node.content).strip():
                return ""
            case "image":
                raise CourseError(f"The picture {node.attrs['src']} cannot be printed. Give its facts in the text.")
        tag = " ".join(node.content.split())[:40]
        raise CourseError(f"The HTML {tag} cannot be printed. Write it in Markdown, or between backticks.")

    def _leads_in(self, paragraph: SyntaxTreeNode) -> bool:
        """A note in italics should not end a page, nor should a few words without their formula, table or list."""
        words, following = paragraph.children[0].content, paragraph.next_sibling
        if paragraph.hidden or len(words) > _SHORT or (self.labelled and not paragraph.previous_sibling):
            return False
        if re.fullmatch(r"\*[^*]+\*", words):
            return True
        if following and following.type == "paragraph":
            opening = PLACE.match(following.children[0].content)
            return opening is not None and self.formulas[int(opening[1])].block
        return following is not None and following.type in _SET_OFF

    def _each(self, node: SyntaxTreeNode) -> list[str]:
        return [content(self.children(child).strip()) for child in node.children]

    def _table(self, table: SyntaxTreeNode) -> str:
        rows = [row for part in table.children for row in part.children]
        sides = (str(cell.attrs.get("style", "left")).removeprefix("text-align:") for cell in rows[0].children)
        return call("ruled-table", array(sides), *(array(self._each(row)) for row in rows))

    def _as_typed(self, code: str) -> str:
        return PLACE.sub(lambda place: self.formulas[int(place[1])].source, code)

    def _text(self, text: str) -> Iterator[str]:
        text = _AROUND_DISPLAY.sub(lambda found: found[1] if self.formulas[int(found[2])].block else found[0], text)
        for place, part in enumerate(PLACE.split(text)):
            if place % 2:
                yield formula(self.formulas[int(part)].tex, self.formulas[int(part)].block)
            elif part:
                yield from self._words(part)

    def _words(self, text: str) -> Iterator[str]:
        done = 0
        for mention in mentions(text):
            words = string(text[mention.start : mention.end].replace(" ", "\xa0"))
            yield f"#{string(text[done : mention.start])}"
            yield f"#link(<{mention.place.anchor}>, {words})" if mention.place in self.linked else f"#{words}"
            done = mention.end
        yield f"#{string(text[done:])}"
