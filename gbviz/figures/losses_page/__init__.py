"""The chart of the Losses page: each loss and its derivatives."""
