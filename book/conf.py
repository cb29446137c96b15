"""Sphinx's settings. ``python -m book`` runs the chapters first, so Sphinx only reads their outputs."""

from bdt_course import __version__

project = html_title = "Bayesian Decision Theory"
release = __version__
language = "en"

extensions = ["myst_nb", "sphinx.ext.autodoc", "book.extension"]

nb_execution_mode = "off"
nb_merge_streams = True
nb_ipywidgets_js: dict[str, dict[str, str]] = {}
myst_enable_extensions = ["amsmath", "attrs_block", "deflist", "dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 2

html_math_renderer = "tex"

autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
add_module_names = False
toc_object_entries_show_parents = "hide"

html_theme = "theme"
html_theme_path = ["."]
html_additional_pages = {"search": "search.html"}
html_static_path = ["static"]
html_css_files = [
    "fonts.css",
    "theme.css",
    "book.css",
    "mathematics.css",
    "figures.css",
    "answers.css",
    "front.css",
    "print.css",
]
html_js_files = [
    ("explorer.js", {"defer": "defer"}),
    ("keyboard.js", {"defer": "defer"}),
    ("contents.js", {"defer": "defer"}),
    ("front.js", {"defer": "defer"}),
    ("print.js", {"defer": "defer"}),
    ("page/main.js", {"type": "module"}),
]
html_copy_source = False
html_show_copyright = False
html_domain_indices = False
html_use_index = False
