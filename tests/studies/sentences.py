"""Reads the numbers out of the studies' sentences, so that tests need not pin their wording."""

import re


def numbers_in(text):
    """Every number in the text, in order. A percentage counts as the number before its sign."""
    found = re.findall(r"−?\d+(?:,\d{3})*(?:\.\d+)?", text)
    return [float(each.replace(",", "").replace("−", "-")) for each in found]


def numbers_in_note(notes, topic):
    """The numbers of the one note that mentions this topic."""
    (note,) = (note for note in notes if topic in note)
    return numbers_in(note)
