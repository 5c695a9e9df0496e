"""Copies the user's own file, with our columns added or with rows left out."""

from gbviz.export.cleaned_file.copies import Copy, copy_of_file, copy_of_frame, is_csv_wanted

__all__ = ["Copy", "copy_of_file", "copy_of_frame", "is_csv_wanted"]
