"""``python -m book``: build the site into build/book. Any warning is an error."""

import argparse
import os
import shutil
import sys
import time

from sphinx.cmd.build import build_main

from bdt_course.errors import CourseError
from book.chapters import built_chapters
from book.paths import BOOK, SITE, WORK
from book.printed.volume import write_pdf
from book.scripts import fetch_packages, write_scripts
from book.slides.page import chapter_deck, write_deck
from book.source import write_source


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m book", description="Build the web book into build/book.")
    parser.add_argument("--jobs", type=int, default=min(8, os.cpu_count() or 1), help="chapters to run at once")
    jobs = parser.parse_args().jobs
    if jobs < 1:
        parser.error("--jobs must be at least 1")
    try:
        return _build(jobs)
    except CourseError as error:
        print(error, file=sys.stderr)
        return 1


def _build(jobs: int) -> int:
    started = time.monotonic()
    packages = fetch_packages()
    chapters = built_chapters(jobs)
    stage = WORK / "stage"
    source, html = stage / "source", stage / "html"
    shutil.rmtree(stage, ignore_errors=True)
    write_source(source, chapters)
    write_scripts(packages, html)
    options = ["--quiet", "--fail-on-warning", "--conf-dir", str(BOOK), "--doctree-dir", str(stage / "doctrees")]
    if build_main([*options, str(source), str(html)]):
        print("The book has the warnings above, so build/book was left as it was.", file=sys.stderr)
        return 1
    for chapter in chapters:
        shutil.copytree(chapter.files, html, dirs_exist_ok=True)
        write_deck(html, chapter.id, chapter_deck(chapter))
    write_pdf(html, chapters)
    shutil.rmtree(SITE, ignore_errors=True)
    html.rename(SITE)
    print(f"Built {len(chapters)} chapters in {time.monotonic() - started:.0f} s.")
    # A browser runs no worker for a page that is opened as a file.
    print(f"To read it, run this and open http://localhost:8000\n  python3 -m http.server -b 127.0.0.1 -d {SITE}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
