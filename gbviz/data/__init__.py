"""Data sets: built in, corrupted on purpose, or read from a file."""
