import argparse
import compileall
import importlib
import platform
import sysconfig

from bdt_course.classroom.grade.workers import core_count
from bdt_course.materials import PACKAGE

PARTS = {
    "grading": "300 submissions of a chapter, beside stock nbgrader",
    "library": "the main functions beside scikit-learn and expected-cost",
    "explorers": "each explorer in the kernel, beside interact",
    "browser": "each explorer from key press to picture in Chromium, beside interact",
    "chapters": "each chapter's running time, and its grading beside stock nbgrader",
    "asserts": "an assignment with assert cells, beside stock nbgrader and otter",
    "commands": "each command beside stock nbgrader's like one, and with 300 and 3,000 students",
    "copying": "the search for work that resembles other work, with 300 and 3,000 students",
    "page": "checking an answer in the web book, beside the start of bare Pyodide",
}

if __name__ == "__main__":
    listing = "\n".join(f"{name:10} {what}" for name, what in PARTS.items())
    parser = argparse.ArgumentParser(epilog=listing, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default: grading library explorers")
    parts = parser.parse_args().parts or ["grading", "library", "explorers"]
    if unknown := set(parts) - PARTS.keys():
        parser.error(f"there is no benchmark {unknown.pop()}")
    # Without bytecode, stock nbgrader takes nearly twice as long, which would flatter us.
    for folder in (sysconfig.get_path("purelib"), PACKAGE):
        compileall.compile_dir(folder, quiet=2, workers=0)
    print(f"Python {platform.python_version()} on {core_count()} cores")
    for part in parts:
        print(f"\n## {PARTS[part]}\n", flush=True)
        importlib.import_module(f"benchmarks.{part}").main()
