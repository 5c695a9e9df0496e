"""The demo site: the story, with players behind it. It needs no server, and no other host."""

import re
from functools import partial
from pathlib import Path

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from gbviz import story
from gbviz.errors import InputError
from gbviz.export.demo_pages import EXAMPLES, example_page, outliers_page
from gbviz.export.files import write_text
from gbviz.export.rendering import render, scripts
from gbviz.figures.player import resource
from gbviz.story import build
from gbviz.studies.progress import Study, part

INDEX = "index.html"
SCRIPT_FILE = "gbviz.js"  # shared by the players' pages, since plotly.js is most of the site
STORY_DONE, EXAMPLES_DONE = 0.3, 0.6  # shares of the work

_json = partial(htmlsafe_json_dumps, separators=(",", ":"))


def write_demo(folder: Path, app: str | None = None) -> Study[Path]:
    """Returns the page to open. Files of other names in the folder stay as they are.

    `app` is the address of a hosted dashboard, to which the story's steps then link.
    """
    if app is not None and not re.fullmatch(r"https?://[^\s?#/][^\s?#]*", app):
        raise InputError(
            f"The app's address must start with https:// or http://, and have no ? or #: {app!r}."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    yield from part(write_story(folder, app), 0, STORY_DONE)
    pages = [example_page(example) for example in EXAMPLES]
    pages.append((yield from part(outliers_page(), EXAMPLES_DONE, 1)))

    write_text(folder / SCRIPT_FILE, scripts())
    for page in pages:
        html = render("demo.html", page=page, pages=pages, script_file=SCRIPT_FILE, story=INDEX)
        write_text(folder / page.file, html)
    return folder / INDEX


def write_story(folder: Path, app: str | None = None) -> Study[None]:
    """The front page holds all that the first chapter needs. Each other chapter is a file."""
    outline = build.outline()
    count = len(outline["chapters"])
    for index in range(1, count):
        yield index / count
        steps = _json(build.chapter(index))
        write_text(folder / f"chapter-{index + 1}.js", f"storyChapters[{index}] = {steps};\n")
    page = render(
        "story.html",
        data=_json(outline | {"first": build.chapter(0), "app": app and f"{app.rstrip('/')}/"}),
        style=Markup(story.style()),
        script=Markup(story.script() + resource(__package__, "templates/story.js")),
        gallery=EXAMPLES[0].file,
    )
    write_text(folder / INDEX, page)
