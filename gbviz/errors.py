"""What gbviz raises and warns with."""


class InputError(ValueError):
    """Bad data or settings. The message names the cause and the mend."""


class FitWarning(UserWarning):
    """A fit finished, but is probably not what was wanted."""
