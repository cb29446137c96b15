"""Help for a wrong function that matches no known mistake, found by comparing its results with the right ones.

A hint states only what has been checked on every case that it speaks of. It names no cause, not even as a question:
each of these symptoms has several, and a student who is sent after the wrong one is worse off than with no hint.
"""
