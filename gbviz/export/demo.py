"""The demo site: a folder of files that needs no server, and nothing from elsewhere."""

from pathlib import Path

from gbviz.errors import InputError
from gbviz.export.demo_pages import amounts_page, lesson_page, outliers_page
from gbviz.export.files import write_text
from gbviz.export.rendering import render, scripts
from gbviz.scenes.lessons import LESSONS
from gbviz.studies.progress import Study, part

INDEX = "index.html"
SCRIPT_FILE = "gbviz.js"  # shared by the pages, since plotly.js is most of the site
LESSONS_SHARE = 0.4  # of the work


def write_demo(folder: Path) -> Study[Path]:
    """Returns the page to open. Files of other names in the folder stay as they are."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    pages = []
    for done, (name, lesson) in enumerate(LESSONS.items()):
        yield LESSONS_SHARE * done / len(LESSONS)
        pages.append(lesson_page(name, lesson, f"lesson-{name}.html" if done else INDEX))
    pages.append((yield from part(outliers_page(), LESSONS_SHARE, 1)))
    pages.append(amounts_page())

    write_text(folder / SCRIPT_FILE, scripts())
    for page in pages:
        html = render("demo.html", page=page, pages=pages, script_file=SCRIPT_FILE)
        write_text(folder / page.file, html)
    return folder / INDEX
