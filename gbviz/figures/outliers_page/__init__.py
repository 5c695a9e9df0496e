"""The charts of the Outliers page: scores as labels go bad."""
