"""Which loss suits a table."""
