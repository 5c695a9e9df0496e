"""What every page's charts are made of: panels, axes, text, markers and tables."""
