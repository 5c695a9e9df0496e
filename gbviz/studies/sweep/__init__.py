"""The outlier sweep: spoil more and more training labels, and score on clean test labels."""
