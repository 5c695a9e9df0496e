"""The chart of the Bagging vs boosting page."""
