"""From a table and settings to a fitted model, on either engine."""
