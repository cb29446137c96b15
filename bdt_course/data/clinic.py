"""The clinic that the book keeps returning to.

The loss table is the doctor's in Matas and Hlaváč's lecture. The X-ray probabilities are made up.
"""

import numpy as np

STATES = ("sick", "healthy")
READINGS = ("clear", "faint", "distinct", "dense")
DECISIONS = ("no medicine", "weak medicine", "strong medicine")
SHORT_DECISIONS = ("none", "weak", "strong")

PRIOR = np.array([0.2, 0.8])
LIKELIHOOD = np.array([[0.05, 0.70], [0.15, 0.20], [0.30, 0.075], [0.50, 0.025]])
JOINT = LIKELIHOOD * PRIOR
LOSS = np.array([[10.0, 2.0, 0.0], [0.0, 5.0, 10.0]])

# Every chapter shares these tables, so an experiment in one cell must not change them for the rest.
for _table in (PRIOR, LIKELIHOOD, JOINT, LOSS):
    _table.setflags(write=False)
