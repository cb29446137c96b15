"""Running Typst, which comes as a library with its own fonts, and needs neither LaTeX nor a network."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory

import typst

from bdt_course.errors import CourseError

COMMON = Path(__file__).with_name("common.typ")


def pdf(template: Path, markup: str, files: Mapping[str, Path] = {}, fonts: Iterable[Path] = ()) -> bytes:
    """``markup`` can use what the template and ``common.typ`` define, and can read no file but ``files``."""
    with TemporaryDirectory() as folder:
        for name, path in {COMMON.name: COMMON, template.name: template, **files}.items():
            copyfile(path, Path(folder, name))
        main = Path(folder, "main.typ")
        main.write_text(f'#import "{COMMON.name}": *\n#import "{template.name}": *\n{markup}', encoding="utf-8")
        compiler = typst.Compiler(main, root=Path(folder), font_paths=[*fonts])
        try:
            # The archival standard makes an error of a character that no font has, which would print as a box.
            # With the time fixed, the same pages are the same bytes.
            document, warnings = compiler.compile_with_warnings(format="pdf", pdf_standards=["a-2b"], timestamp=0, pdf_tags=False)
        except typst.TypstError as error:
            raise CourseError(f"The pages cannot be set: {error.message}.") from error
    if warnings:
        raise CourseError(f"The pages cannot be set: {warnings[0].message}.")
    assert isinstance(document, bytes)
    return document
