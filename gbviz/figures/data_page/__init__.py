"""The charts of the Your data page: the losses compared, and suspect rows."""
