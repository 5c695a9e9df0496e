"""One module for each page, with a `show(scene)` that reads from top to bottom."""
