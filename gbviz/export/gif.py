"""Joining the frames that a browser drew into an animated GIF. Nothing that it sends is trusted."""

import base64
from collections.abc import Sequence
from io import BytesIO

from PIL import Image

from gbviz.errors import InputError

MOST_FRAMES = 60
LONGEST_SIDE = 1280  # pixels
LONGEST_FRAME = 3_000_000  # characters of base64
# Viewers slow down a frame that is shorter than 20 ms.
SHORTEST_MILLISECONDS, LAST_MILLISECONDS = 20, 2000
UNUSABLE = "These frames cannot be made into a GIF."


def animated_gif(frames: object, milliseconds: object) -> bytes:
    """From a list of PNGs of one size, in base64. It rests on the last, and then starts again."""
    if not (isinstance(frames, list) and 0 < len(frames) <= MOST_FRAMES):
        raise InputError(UNUSABLE)
    if not (isinstance(milliseconds, int | float) and milliseconds > 0):
        raise InputError(UNUSABLE)
    try:
        pictures = _in_one_palette(frames)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise InputError(UNUSABLE) from None
    each = max(SHORTEST_MILLISECONDS, min(milliseconds, LAST_MILLISECONDS))
    durations = [*[round(each, -1)] * (len(pictures) - 1), LAST_MILLISECONDS]
    file = BytesIO()
    pictures[0].save(file, "GIF", append_images=pictures[1:], duration=durations, loop=0)
    return file.getvalue()


def _in_one_palette(frames: Sequence[object]) -> list[Image.Image]:
    """With a palette for each frame, what stands still would flicker."""
    samples = [_decoded(frames[at]) for at in (0, len(frames) // 2, -1)]
    width, height = samples[0].size
    sheet = Image.new("RGB", (width, height * len(samples)))
    for at, sample in enumerate(samples):
        sheet.paste(sample, (0, at * height))
    palette = sheet.quantize(255, Image.Quantize.FASTOCTREE)
    pictures = [
        _decoded(each).quantize(palette=palette, dither=Image.Dither.NONE) for each in frames
    ]
    if any(each.size != (width, height) for each in pictures):
        raise ValueError("the frames differ in size")
    return pictures


def _decoded(frame: object) -> Image.Image:
    """Its size is checked before its pixels are read."""
    if not isinstance(frame, str) or len(frame) > LONGEST_FRAME:
        raise ValueError("a frame is not a short text")
    with Image.open(BytesIO(base64.b64decode(frame)), formats=["PNG"]) as picture:
        if max(picture.size) > LONGEST_SIDE:
            raise ValueError("a frame is too large")
        return picture.convert("RGB")
