"""The whole book as one PDF. book.typ lays it out."""
