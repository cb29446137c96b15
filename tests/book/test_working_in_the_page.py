"""What a reader does besides giving right answers, in Chapter 1. A test does much, since each starts Python anew."""

import re

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

from tests.book.page_tools import serious_faults
from tests.book.reader import PHONE, full_marks, samples, value_of
from tests.chapter_tools import chapter

CHAPTER = "01_bayes_risk"
ENDLESS = "def strategy_risk(joint, loss, strategy):\n    while True:\n        pass"
BACKGROUND = "button => getComputedStyle(button).backgroundColor"
HEAVY = re.compile(r"/python/|/downloads/|/editor-|/sortable|/worker")


def right(name, version=0):
    return samples(CHAPTER, name, version)[0][0]


def downloaded(reader, folder):
    with reader.page.expect_download() as download:
        reader.page.locator(".standing .notebook").first.press("Enter")
    download.value.save_as(path := folder / download.value.suggested_filename)
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    return notebook


def tab_to(page, selector):
    for _ in range(150):
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {selector}")


def answer_by_keyboard(reader, name):
    page, box = reader.page, f".answer[data-name={name}]"
    form = reader.box(name).get_attribute("data-form")
    if form == "code":
        tab_to(page, f"{box} :is(textarea, .cm-content)")
        page.locator(f"{box} .cm-content:focus").wait_for()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(right(name))
        page.keyboard.press("Shift+Enter")
        page.keyboard.press("Escape")
    elif form == "fields":
        tab_to(page, f"{box} input")
        for number in reader.numbers(name, right(name)):
            page.keyboard.insert_text(number)
            page.keyboard.press("Tab")
        page.keyboard.press("Enter")
    else:
        # In the order of the alphabet, and then each is moved up to its place.
        wanted = value_of(name, right(name))
        for letter in sorted(wanted):
            tab_to(page, f"{box} [data-letter={letter}] .add")
            page.keyboard.press("Space")
        for letter in wanted[::-1]:
            tab_to(page, f"{box} .go")
            while not page.evaluate(f"document.activeElement.matches('[data-letter={letter}] .up')"):
                page.keyboard.press("Shift+Tab")
            for _ in wanted:
                page.keyboard.press("Enter")
        tab_to(page, f"{box} .go")
        page.keyboard.press("Enter")
    reader.wait(reader.box(name))


def test_a_whole_chapter_is_done_by_keyboard_and_its_download_checks_in_jupyter(read, tmp_path, monkeypatch):
    reader = read()
    page = reader.page
    assert not [response.url for response in reader.responses if HEAVY.search(response.url)]
    tab_to(page, ".cell.live .go")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.locator(".cell.live .cm-content:focus").wait_for()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.type("\nfor row in joint:\nprint(row.sum())")
    page.keyboard.press("Shift+Enter")
    reader.wait(cell := page.locator(".cell.live").first)
    assert list(map(float, cell.locator(".fresh").inner_text().split())) == pytest.approx([0.57, 0.19, 0.12, 0.12])
    page.keyboard.press("Escape")
    for name in page.locator(".answer[data-points]").evaluate_all("all => all.map((box) => box.dataset.name)"):
        answer_by_keyboard(reader, name)
        assert full_marks(reader.box(name).locator(".result").inner_text()), name
    tab_to(page, ".prose textarea")
    page.keyboard.type("The state depends on <b>the decision</b>.")
    assert "8 of 8 exercises passed, 20 of 20 points" in page.locator(".standing.full").inner_text()
    assert page.locator(".book-contents .progress").all_inner_texts() == ["✓"]

    # The answer that goes into the download is the one with most points, with its own numbers.
    reader.give("screening", samples(CHAPTER, "screening")[1][0][0])
    reader.box("screening").get_by_text("New numbers").press("Enter")
    assert full_marks(reader.card("screening", right("screening", version=1)))
    reader.box("screening").get_by_text("New numbers").press("Enter")
    notebook = downloaded(reader, tmp_path)
    assert reader.problems == []

    monkeypatch.setenv("BDT_NO_PICTURES", "1")
    NotebookClient(notebook, kernel_name="python3", resources={"metadata": {"path": tmp_path}}).execute()
    cells = {cell.id: cell for cell in notebook.cells}
    for name, exercise in chapter(CHAPTER).exercises.items():
        assert float(cells[name].outputs[0].data["text/plain"]) == exercise.points, name
    assert "20 of 24 points so far" in cells["where-i-stand"].outputs[0].data["text/plain"]
    assert cells["what_is_left_out"].source == "The state depends on <b>the decision</b>."
    assert any("    print(row.sum())" in cell.source for cell in notebook.cells)


def test_slips_get_plain_words_and_an_endless_loop_loses_nothing(read):
    reader = read()
    page, box = reader.page, reader.box("screening")
    assert "not started" in reader.card("screening") and not box.locator(".working:visible").count()
    # On the first set of numbers the posterior is 8 / 35.
    for typed, said in {
        "0,2286": "✓ posterior",
        "22.86 %": "✓ posterior",
        "２^3 ÷ (36 − sqrt(1))": "✓ posterior",
        "√(64) / (√1225 + ln 1)": "✓ posterior",
        "log 7 / 2": "posterior cannot be read",
        "1,500": "posterior has a comma",
        "1 / 0": "posterior divides by zero",
        "1½": "posterior cannot be read",
        "about a fifth": "posterior cannot be read",
    }.items():
        box.locator("input").first.fill(typed)
        assert said in reader.card("screening"), typed
    assert box.locator(".working:visible").count() == 1
    box.get_by_text("New numbers").click()
    assert "set 2 of 4" in box.inner_text() and box.locator("input").first.input_value() == ""
    assert not box.locator(".working:visible, .bdt-card").count()

    assert "first set it: posteriors = [0." in reader.card("useless_test", "useless_test = posteriors")
    assert "no power in Python" in reader.card("useless_test", "useless_test = 0.5^2")
    for code, said in {
        "def best_strategy(joint, loss)\n    return 0": "SyntaxError",
        "x = 1\nx = “a”": "Line 2: x = “a”\nSyntaxError: invalid character",
        "def best_strategy(joint, loss):\n    ...return 0": "Python stopped at: return",
        "def best_strategy(joint, loss):\n    from scipy import optimize": "This needs scipy",
        "def best(joint, loss):\n    return 0": "Nothing is named best_strategy",
        "import scipy.optimize": "This needs scipy",
        "def best_strategy(joint, loss):\n    return best_strategy(joint, loss)": "RecursionError",
        "def best_strategy(joint, loss):\n    return bdt.bayes_strategy(joint, loss)": "that earns nothing",
        "print('<img src=x>')\nraise ValueError('<img src=y>')": "<img src=y>",
        "def best_strategy(joint, loss):\n    return (joint @ loss).argmax(axis=1)": "where it fails",
    }.items():
        assert said in reader.card("best_strategy", code) and not reader.box("best_strategy").locator("img").count()
    reader.box("best_strategy").get_by_text("Add this to my code").first.click()
    reader.wait(reader.box("best_strategy"))
    assert reader.box("best_strategy").locator(".shown").inner_text().startswith("array([")

    box = reader.box("strategy_risk")
    reader.give("strategy_risk", ENDLESS)
    box.locator(".go").click()
    box.get_by_text("Running").wait_for()
    box.locator(".stop").press("Enter")
    box.get_by_text("Stopped").wait_for()
    assert reader.code_in(box) == ENDLESS and box.locator(".go:focus").count()
    box.get_by_text("Reset").click()
    assert reader.code_in(box).endswith("...")
    box.get_by_text("Undo reset").click()
    assert full_marks(reader.card("posterior_table", right("posterior_table")))

    page.reload()
    assert reader.code_in(box) == ENDLESS
    assert full_marks(reader.box("posterior_table").locator(".result").inner_text())
    assert "1 of 8 exercises passed" in page.locator(".standing.brief").inner_text()
    assert serious_faults(page) == []
    page.goto(page.url.replace(f"chapters/{CHAPTER}", "index"))
    assert page.locator(".toctree-wrapper .progress").all_inner_texts() == ["1/8"]
    assert reader.problems == []


def test_if_python_does_not_load_the_page_says_so_keeps_the_work_and_tries_again(read, tmp_path):
    reader = read()
    for lost in ("**/worker.js", "**/numpy.zip", "**/pyodide.asm.wasm"):
        reader.page.context.route(lost, lambda route: route.fulfill(status=404))
        assert reader.card("posterior_table", right("posterior_table")) == ""
        assert "Python could not be loaded" in reader.box("posterior_table").locator(".status").inner_text()
        reader.page.context.unroute(lost)
    assert right("posterior_table") in [cell.source for cell in downloaded(reader, tmp_path).cells]
    assert full_marks(reader.card("posterior_table"))


def test_work_is_shared_with_another_tab_and_still_downloads_if_it_cannot_be_kept(read, tmp_path):
    reader = read()
    other = reader.page.context.new_page()
    other.goto(reader.page.url)
    other.locator(".prose textarea").fill("From the other tab.")
    reader.page.locator(".prose .printed", has_text="From the other tab.").wait_for(state="attached")
    reader.page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    reader.page.locator(".prose textarea").fill("With no room.")
    assert "not keeping your work" in reader.page.locator(".not-kept").inner_text()
    assert "With no room." in [cell.source for cell in downloaded(reader, tmp_path).cells]


def drag_by_finger(page, handle, target):
    touch = page.context.new_cdp_session(page)
    start, end = handle.bounding_box(), target.bounding_box()
    x, first, last = start["x"] + 15, start["y"] + start["height"] / 2, end["y"] + 6
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": first}]})
    for step in range(1, 7):
        point = {"x": x, "y": first + (last - first) * step / 6}
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [point]})
        # The sorter looks where the finger is twenty times a second, and not while steps are sliding.
        page.wait_for_timeout(200)
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_on_a_phone_a_proof_is_ordered_by_touch_and_all_prints_as_its_content(read):
    reader = read(**PHONE, color_scheme="dark")
    page, box = reader.page, reader.box("split_proof")
    first, second, *rest = value_of("split_proof", right("split_proof"))
    with page.expect_response("**/sortable*"):
        for letter in (second, first, *rest):
            box.locator(f"[data-letter={letter}] .add").tap()
    box.locator(".proof-so-far").evaluate("list => list.scrollIntoView({block: 'center'})")
    drag_by_finger(page, box.locator(f"[data-letter={first}] > b"), box.locator(f"[data-letter={second}]"))
    assert box.locator(".proof-so-far b").all_inner_texts() == [first, second, *rest]
    box.locator(".go").evaluate("button => button.scrollIntoView({block: 'end'})")
    colour = box.locator(".go").evaluate(BACKGROUND)
    box.locator(".go").tap()
    reader.wait(box)
    expect(box.locator(".bdt-card")).to_be_in_viewport(ratio=1)
    assert box.locator(".go").evaluate(BACKGROUND) == colour
    assert full_marks(box.locator(".result").inner_text())
    box.locator(f"[data-letter={first}] .remove").tap()
    assert "gap" in reader.card("split_proof")

    box = reader.box("posterior_table")
    box.scroll_into_view_if_needed()
    box.locator(".cm-line").last.tap()
    page.keyboard.type("return likelihood ")
    box.locator(".symbol-keys").get_by_text("*").tap()
    page.keyboard.type(" prior")
    assert reader.code_in(box).endswith("\n    return likelihood * prior")
    assert "Hint." in reader.card("posterior_table")
    example = page.locator(".answer[data-form=code]", has_text='": ...,').first
    example.scroll_into_view_if_needed()
    example.locator(".cm-line").nth(1).tap()
    page.keyboard.type("7")
    assert reader.code_in(example).splitlines()[1].endswith('": 7,')
    reader.card("screening", right("screening"))
    page.evaluate("document.querySelectorAll('.answer details').forEach((fold) => { fold.open = true })")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    sentences = page.locator("pre.sentences").evaluate_all("all => all.map((pre) => pre.scrollWidth - pre.clientWidth)")
    assert sentences and not any(sentences)
    assert serious_faults(page) == [] and reader.problems == []

    page.emulate_media(media="print")
    assert "return likelihood * prior" in box.locator(".printed").inner_text() and box.locator(".printed").is_visible()
    assert not page.locator("article :is(.answer, .cell.live) :is(button, textarea, .cm-editor):visible").count()
