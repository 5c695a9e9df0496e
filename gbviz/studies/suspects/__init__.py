"""Which rows of a table look wrong."""
