"""A figure as SVG for a web page: in a wide and a narrow layout, in colours that a stylesheet can change."""
