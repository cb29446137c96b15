"""A program that turns FOLDER/main.typ into a PDF on its output. Any further arguments are folders of fonts."""

import sys
from pathlib import Path

import typst


def main(folder: str, *fonts: str) -> str | None:
    compiler = typst.Compiler(Path(folder, "main.typ"), root=Path(folder), font_paths=[*map(Path, fonts)])
    try:
        # The archival standard makes an error of a character that no font has, which would print as a box.
        # With the time fixed, the same pages are the same bytes.
        document, warnings = compiler.compile_with_warnings(
            format="pdf", pdf_standards=["a-2b"], timestamp=0, pdf_tags=False
        )
    except typst.TypstError as error:
        return error.message
    if warnings:
        return warnings[0].message
    assert isinstance(document, bytes)
    sys.stdout.buffer.write(document)
    return None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
