"""What the site and print must both know of the chapters' formulas."""

import re

END_OF_PROOF = re.compile(r"(?:\\q?quad\s*)?\\blacksquare\s*$")
OPENING, CLOSING = set("([{⌊⌈⟨"), set(")]}⌋⌉⟩")
