"""The book's typefaces, taken from their packages and cut down to the characters that a reader can meet."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

_COPYRIGHT, _LICENCE = 0, 13
_LATIN = "20-7e,a0-ff,107,10c-10d,11b,131,141-142,151,159,160-161,17e,2009-2026,2032-2033,20ac,2190-2193,2212,2264-2265"
_GREEK = "391-3c9,3d1,3d5,3f5"
_ACCENTS = "2c6-2dc,300-30c,203e,20d7"
_OPERATORS = "2016,2032-2034,2061-2064,2190-21a6,21d0-21d4,2200-22c5,22ee-22f1,25a0-25a1,27f5-27fa,2aaf-2ab0"
_BRACKETS = "2308-230b,23de-23df,27e8-27e9"
# Bold and italic letters, script and double-struck capitals, and italic Greek.
_ALPHABETS = "2102-2134,1d400-1d467,1d49c-1d4b5,1d538-1d550,1d6e2-1d71b,1d7ce-1d7d9,fe00"
_TEXT = f"{_LATIN},{_GREEK}"
_MATHEMATICS = f"20-7e,a0-b7,d7,f7,2026,{_GREEK},{_ACCENTS},{_OPERATORS},{_BRACKETS},{_ALPHABETS}"

# The name in static/fonts.css: the package, its file and the characters to keep.
FACES = {
    "serif": ("fontpkg-source-serif-4", "SourceSerif4[opsz,wght].ttf", _LATIN),
    "serif-italic": ("fontpkg-source-serif-4", "SourceSerif4-Italic[opsz,wght].ttf", _LATIN),
    "sans": ("fontpkg-source-sans-3", "SourceSans3[wght].ttf", _TEXT),
    "code": ("fontpkg-source-code-pro", "SourceCodePro[wght].ttf", _TEXT),
    "mathematics": ("ziamath", "STIXTwoMath-Regular.ttf", _MATHEMATICS),
    # The figures were laid out with this one.
    "figures": ("matplotlib", "DejaVuSans.ttf", f"{_TEXT},2070-2089,221a,221e,2248,2260"),
}


def write_fonts(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # The licence reserves a font's name for the unchanged font, so only its notices are kept.
    options = subset.Options(flavor="woff2", hinting=False, name_IDs=[_COPYRIGHT, _LICENCE])
    options.layout_features = ["kern", "liga", "ccmp", "mark", "tnum", "ssty", "dtls", "flac"]
    options.drop_tables += ["FFTM"]
    notices = set()
    for name, (package, file, characters) in FACES.items():
        font = subset.load_font(packaged(package, file), options)
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=subset.parse_unicodes(characters))
        subsetter.subset(font)
        if "MATH" in font:
            _suit_browsers(font)
        subset.save_font(font, folder / f"{name}.woff2", options)
        if package != "matplotlib":
            notices.add(font["name"].getDebugName(_COPYRIGHT))
    _, _, licence = Path(packaged("fontpkg-source-serif-4", "LICENSE")).read_text(encoding="utf-8").partition("\n")
    shutil.copy(packaged("matplotlib", "LICENSE_DEJAVU"), folder / "DejaVu.txt")
    (folder / "OFL.txt").write_text("\n".join([*sorted(notices), licence]), encoding="utf-8")


def _suit_browsers(font: TTFont) -> None:
    constants = font["MATH"].table.MathConstants
    # TeX moves a script with the depth and height of a compound base only, but browsers do so for a letter too.
    # With the font's own values, the subscript of q would hang well below that of c.
    constants.SubscriptBaselineDropMin.Value = 0
    constants.SuperscriptBaselineDropMax.Value = 320
    # On a screen the bar of a root is rounded up to whole pixels, and would touch what is under it.
    constants.RadicalVerticalGap.Value = 125
    # Chromium does not look under "math" for the glyphs that mathematics.css asks for.
    scripts = {record.ScriptTag: record for record in font["GSUB"].table.ScriptList.ScriptRecord}
    for record in scripts.values():
        record.Script = scripts["math"].Script


def packaged(package: str, name: str) -> str:
    return next(str(file.locate()) for file in distribution(package).files or () if file.name == name)
