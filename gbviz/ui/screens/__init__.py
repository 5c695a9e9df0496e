"""One script for each page. Its file name is its path in a link."""
