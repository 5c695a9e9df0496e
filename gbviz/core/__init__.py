"""Gradient boosting from scratch. It takes arrays and knows no tables."""
