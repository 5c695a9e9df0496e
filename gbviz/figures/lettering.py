"""Users' text as plotly labels. plotly wraps nothing, so the room that text takes is estimated."""

import html
import textwrap


def plain(text: object, longest: int | None = None) -> str:
    """Text for a plotly label, which would otherwise read tags, templates and TeX in it."""
    text = _shortened(str(text), longest or 0)
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def breadth(text: str, size: float) -> float:
    """In pixels, and rather too many than too few."""
    return size * sum(1 if c > "\u2e7f" else 0.72 if c.isupper() else 0.53 for c in text)


def wrapped(text: str, pixels: float, size: float, most: int = 0) -> list[str]:
    """As lines of a label. To keep to `most` lines, the text loses its middle."""
    if not text or (whole := breadth(text, size)) <= pixels:
        return [plain(text)] if text else []
    letters = max(4, int(pixels * len(text) / whole))
    lines, longest = textwrap.wrap(text, letters), most * letters
    while most and len(lines) > most:
        lines, longest = textwrap.wrap(_shortened(text, longest), letters), longest - 2
    return list(map(plain, lines))


def _shortened(text: str, longest: int) -> str:
    """Names that are alike often differ only at their ends."""
    if not longest or len(text) <= longest:
        return text
    tail = longest // 3
    return f"{text[: longest - tail - 1]}…{text[len(text) - tail :]}"
