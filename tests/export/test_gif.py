"""What a browser sends as frames, and the GIF that comes of it."""

import base64
from io import BytesIO

import pytest
from PIL import Image, ImageSequence

from gbviz.errors import InputError
from gbviz.export.gif import LONGEST_SIDE, MOST_FRAMES, animated_gif


def frame(colour=(255, 0, 0), size=(8, 6), kind="PNG"):
    Image.new("RGB", size, colour).save(file := BytesIO(), kind)
    return base64.b64encode(file.getvalue()).decode()


@pytest.mark.parametrize(("asked", "given"), [(250, 250), (1000 / 60, 20), (float("inf"), 2000)])
def test_the_frames_keep_their_order_and_colours_and_the_last_one_rests(asked, given):
    colours = [(224, 58, 62), (255, 255, 255), (47, 126, 216)]
    gif = Image.open(BytesIO(animated_gif(list(map(frame, colours)), asked)))
    assert (gif.size, gif.info["loop"]) == ((8, 6), 0)
    shown = [
        (each.convert("RGB").getpixel((3, 3)), each.info["duration"])
        for each in ImageSequence.Iterator(gif)
    ]
    assert shown == list(zip(colours, [given, given, 2000], strict=True))


UNUSABLE = {
    "no list": (frame(), 100),
    "none": ([], 100),
    "too many": ([frame()] * (MOST_FRAMES + 1), 100),
    "too large": ([frame(size=(LONGEST_SIDE + 1, 1))], 100),
    "two sizes": ([frame(), frame(size=(6, 8))], 100),
    "another format": ([frame(kind="BMP")], 100),
    "cut short": ([frame()[:60]], 100),
    "no base64": (["é"], 100),
    "no text": ([7], 100),
    "no time": ([frame()], "fast"),
    "no number": ([frame()], float("nan")),
}


@pytest.mark.parametrize("case", UNUSABLE)
def test_anything_else_is_refused(case):
    with pytest.raises(InputError):
        animated_gif(*UNUSABLE[case])
