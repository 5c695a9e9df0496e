"""A seeded random walk on a real server. GBVIZ_WALK="seed steps" takes another, or a longer one."""

import os
import random
from urllib.parse import parse_qs

from gbviz.data import builtin
from gbviz.scenes.lessons import CHALLENGE_STARTS, LESSONS
from gbviz.ui.layout import UNEXPECTED
from tests.serving import serve, streamlit_run
from tests.ui.walker import Walker

SEED, STEPS = map(int, os.environ.get("GBVIZ_WALK", "0 30").split())
QUICK = "rows=30&rounds=5&upto=5&repeats=1"
LINKS = [
    *(f"lesson={name}&{QUICK}" for name in LESSONS),
    *(f"challenge={name}&upto=5&repeats=1" for name in CHALLENGE_STARTS),
    *("", "", "data=blank"),
]
PAGES = {"": 4, "outliers": 2, "losses": 2, "bagging": 2, "data": 1, "learn": 0.5}  # by weight
MOVES = {"control": 9, "slider": 5, "chart": 3, "page": 3, "back": 1, "upload": 0.5, "lesson": 0.5}
APP = """
from gbviz.scenes import limits
from gbviz.ui.shell import main

limits.MAX_ROUNDS = 4  # of a verdict, since the walk is about the pages
main()
"""


def files():
    data = builtin.load("friedman", rows=28)
    amounts = data.features.iloc[:, :3].assign(shop=list("abcdefgh") * 5, y=data.target).round(2)
    classes = amounts.assign(y=amounts["y"] > amounts["y"].median())
    tables = {"amounts.csv": amounts, "classes.csv": classes, "refused.csv": amounts[["y"]]}
    return {name: table.to_csv(index=False).encode() for name, table in tables.items()}


class Walk:
    def __init__(self, url):
        self.url, self.rng, self.files = url, random.Random(SEED), files()
        self.lesson()

    def lesson(self):
        """A link, which begins a new visit."""
        if hasattr(self, "walker"):
            self.walker.socket.close()
        query = self.rng.choice(LINKS)
        self.walker, self.history, self.file = Walker(self.url, query), [], None
        return query

    def control(self):
        return self.walker.work_a_control(self.rng)

    def slider(self):
        return self.walker.drag_a_slider(self.rng)

    def chart(self):
        return self.walker.use_a_chart(self.rng)

    def page(self, name=None):
        self.history.append((self.walker.page, self.walker.query))
        self.walker.query = ""  # as a click in the menu leaves it
        self.walker.open(name or self.rng.choices(list(PAGES), PAGES.values())[0])
        return self.walker.page

    def back(self):
        if self.history:
            self.walker.go_back(*self.history.pop())

    def upload(self):
        self.page("data")
        name = self.rng.choice(list(self.files))
        self.walker.upload(name, self.files[name])
        self.file = self.file if name == "refused.csv" else name
        return name

    def fresh_screen(self):
        with Walker(self.url, self.walker.query, self.walker.page) as fresh:
            if parse_qs(fresh.query).get("data") == ["upload"]:
                fresh.upload(self.file, self.files[self.file])
            fresh.open_folds()
            return fresh.screen()


def test_no_step_fails_and_after_each_the_link_reproduces_the_screen(tmp_path):
    (script := tmp_path / "walked.py").write_text(APP)
    with serve(streamlit_run(script)) as server:
        walk, done = Walk(server.url), []
        for _ in range(STEPS):
            move = walk.rng.choices(list(MOVES), MOVES.values())[0]
            if walk.walker.page == "learn":
                move = walk.rng.choice(["page", "back"])
            done.append((move, getattr(walk, move)()))
            print(len(done), done[-1])
            walker = walk.walker
            walker.open_folds()
            where = len(done), done[-6:], walker.page, walker.query
            assert not walker.on_page("exception"), where
            assert not any(UNEXPECTED in error for error in walker.errors), where
            if walker.page != "learn":  # which the browser keeps in the link by itself
                own, fresh = walker.screen(), walk.fresh_screen()
                for part in own:
                    assert own[part] == fresh[part], where
        walker.socket.close()
