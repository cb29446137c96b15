"""The Python that only the site's notebooks carry. The page runs it in Pyodide, and a download in Jupyter.

There it is a package of its own, so its modules import each other relatively, and nothing else of ``book``.
"""
