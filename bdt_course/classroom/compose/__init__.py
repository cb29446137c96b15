"""An assignment that is a list of exercises. From the list and the chapters comes a chapter like any other."""
