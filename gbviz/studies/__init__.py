"""Experiments: numbers in, frozen results out."""
