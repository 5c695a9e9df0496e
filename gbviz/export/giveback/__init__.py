"""Copies the user's own file, with our columns added or with rows left out."""

from gbviz.export.giveback.copies import Copy, give_back, give_frame, is_csv_wanted

__all__ = ["Copy", "give_back", "give_frame", "is_csv_wanted"]
