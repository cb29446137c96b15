"""Mentions made into links, on pages written here. test_files.py looks at those of the book."""

import pytest

from book.built_pages import Page
from book.links import add_links

CHAPTER = """<section id="first"><h1>1. First</h1><section id="words"><h2>1.1 Words</h2>
<p>A cone is to come.</p><p>This is a <strong>cone</strong>.</p>
<div class="alert"><p><strong>Theorem 1.3 (best).</strong> It is so.</p></div></section></section>"""


@pytest.fixture
def linked(tmp_path):
    def link(name, body):
        for page, text in {"chapters/01": CHAPTER, name: body}.items():
            (tmp_path / page).parent.mkdir(exist_ok=True)
            (tmp_path / f"{page}.html").write_text(f"<article>{text}</article>", encoding="utf-8")
        pages = [Page(tmp_path, page) for page in ("chapters/01", name)]
        return add_links(pages), pages[1].article, pages[0].article

    return link


def test_a_mention_links_to_its_place_and_the_words_stay(linked):
    faults, page, _ = linked("problems/01", "<p>If a &lt; b, Theorem\n1.3 of Section 1.1 &amp; Chapter 1 holds.</p>")
    assert not faults and page.get_text() == "If a < b, Theorem\n1.3 of Section 1.1 & Chapter 1 holds."
    assert [link["href"] for link in page.select("a")] == [
        f"../chapters/01.html#{anchor}" for anchor in ("theorem-1-3", "section-1-1", "chapter-1")
    ]


def test_a_mention_with_no_target_and_a_number_used_twice_are_faults(linked):
    faults, _, _ = linked("chapters/02", '<section id="a"><h2>1.1 Again</h2><p>By Lemma 1.3.</p></section>')
    assert faults == [
        "chapters/02 has a second Section 1.1.",
        "chapters/02 mentions Lemma 1.3, which the book does not have.",
    ]


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("chapters/02", '<section id="further-reading"><p>Bishop, Chapter 1 and Section 9.9.</p></section>'),
        ("credits", "<p>Bishop, Chapter 1 and Section 9.9.</p>"),
        ("chapters/02", "<pre># Chapter 1</pre><code>Section 9.9</code>"),
    ],
)
def test_other_books_and_code_are_left_alone(linked, name, body):
    faults, page, _ = linked(name, body)
    assert not faults and not page.a


def test_a_term_links_to_the_paragraph_that_defines_it(linked):
    entry = '<dt id="term-cone">cone</dt><dd><p>A set. (Section 1.1)</p></dd>'
    _, page, chapter = linked("glossary", f'<section id="glossary"><h1>Glossary</h1><dl>{entry}</dl></section>')
    assert chapter.find(id=page.a["href"].partition("#")[2]).get_text() == "This is a cone."
