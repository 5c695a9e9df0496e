"""Users' text as plotly labels. plotly wraps nothing, so the room that text takes is estimated."""

import html
import textwrap


def plain(text: object, longest: int | None = None) -> str:
    """Escapes text for a plotly label, which would otherwise read tags, templates and TeX in it."""
    text = _shortened(str(text), longest or 0)
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def text_width(text: str, size: float) -> float:
    """Estimates the width of text in pixels, erring on the wide side."""
    return size * sum(1 if c > "\u2e7f" else 0.72 if c.isupper() else 0.53 for c in text)


def wrapped(text: str, pixels: float, size: float, most: int = 0) -> list[str]:
    """Breaks text into escaped lines that fit `pixels`. Past `most` lines, it loses its middle."""
    if not text or (whole := text_width(text, size)) <= pixels:
        return [plain(text)] if text else []
    letters = max(4, int(pixels * len(text) / whole))
    lines, longest = textwrap.wrap(text, letters), most * letters
    while most and len(lines) > most:
        lines, longest = textwrap.wrap(_shortened(text, longest), letters), longest - 2
    return list(map(plain, lines))


def _shortened(text: str, longest: int) -> str:
    """Cuts the middle out of a long text, since similar names often differ only at their ends."""
    if not longest or len(text) <= longest:
        return text
    tail = longest // 3
    return f"{text[: longest - tail - 1]}…{text[len(text) - tail :]}"
