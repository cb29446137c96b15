"""Each chapter as a deck of slides, made from its own text and figures. docs/book.md says how to steer it."""
