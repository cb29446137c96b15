"""Running Typst, which comes as a library with its own fonts, and needs neither LaTeX nor a network."""

import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory

from bdt_course.errors import CourseError

COMMON = Path(__file__).with_name("common.typ")
_COMPILER = Path(__file__).with_name("compiler.py")


def pdf(template: Path, markup: str, files: Mapping[str, Path] = {}, fonts: Iterable[Path] = ()) -> bytes:
    """``markup`` can use what the template and ``common.typ`` define, and can read no file but ``files``."""
    with TemporaryDirectory() as folder:
        for name, path in {COMMON.name: COMMON, template.name: template, **files}.items():
            copyfile(path, Path(folder, name))
        imports = f'#import "{COMMON.name}": *\n#import "{template.name}": *\n'
        Path(folder, "main.typ").write_text(imports + markup, encoding="utf-8")
        # In a process of its own, because Typst keeps its memory, and threads that would hang a later fork.
        ran = subprocess.run([sys.executable, "-P", "-X", "utf8", _COMPILER, folder, *fonts], capture_output=True)
    if ran.returncode:
        cause = ran.stderr.decode(errors="replace").strip() or f"Typst was stopped, with code {ran.returncode}"
        raise CourseError(f"The pages cannot be set: {cause.splitlines()[-1]}.")
    return ran.stdout
