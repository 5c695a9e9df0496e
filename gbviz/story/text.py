"""Reads text.toml, and turns its words into HTML and its formulas into MathML."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from html import escape
from importlib.resources import files
from typing import Any


@dataclass(frozen=True)
class Step:
    """One step's words. The head of text.toml explains the fields."""

    name: str
    module: str
    title: str
    text: str
    alt: str
    code: list[str]
    script: str
    formula: str = ""
    control: str = ""
    shows: str = ""
    play: bool = False
    question: str = ""
    choices: list[str] = field(default_factory=list)
    right: int | None = None
    verdict: str = ""
    leads_on: bool = False


@dataclass(frozen=True)
class Chapter:
    title: str
    optional: bool
    steps: list[Step]


@cache
def _document() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "text.toml").read_text(encoding="utf-8"))


@cache
def chapters() -> list[Chapter]:
    return [
        Chapter(each["title"], each.get("optional", False), [_step(each, s) for s in each["steps"]])
        for each in _document()["chapters"]
    ]


def _step(chapter: dict[str, Any], step: dict[str, Any]) -> Step:
    """A step has its chapter's module and script, unless it stands `alone`."""
    fields = {"module": chapter["module"]} | step
    shared = "" if fields.pop("alone", False) else chapter.get("script", "")
    parts = (shared.strip(), step.get("script", "").strip())
    fields["script"] = "\n\n\n".join(filter(None, parts))
    return Step(**fields)


def html(text: str) -> str:
    """Paragraphs, numbered lists, **bold**, *italics* and [coloured words](style)."""
    text = escape(text, quote=False)
    text = re.sub(r"\[(.+?)\]\((\w+)\)", r'<b class="\2">\1</b>', text)
    text = re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", text)
    text = re.sub(r"\*(.+?)\*", r"<i>\1</i>", text)
    blocks = []
    for block in text.split("\n\n"):
        items = "".join(f"<li>{item}</li>" for item in re.findall(r"(?m)^\d\. (.*)", block))
        blocks.append(f"<ol>{items}</ol>" if items else f"<p>{block}</p>")
    return "".join(blocks)


def mathml(formula: str, known: set[str]) -> str:
    """Under each term stand its name and, if it is among the `known` numbers, its value."""
    body = "".join(_token(token, known) for token in formula.split())
    return f'<math display="block">{body}</math>' if body else ""


def _token(token: str, known: set[str]) -> str:
    if term := _document()["terms"].get(token):
        value = f'<mn class="value">${token}</mn>' if token in known else ""
        name = f'<mtext class="name">{term["name"]}</mtext>' if "name" in term else ""
        under = (
            f"<munder>{_row(value)}{_row(name)}</munder>" if value and name else _row(value or name)
        )
        symbol = _row(_symbol(term["symbol"]))
        return f'<munder class="term {term.get("style", "")}">{symbol}{under}</munder>'
    if token.startswith("<"):
        return token
    if token.isdigit():
        return f"<mn>{token}</mn>"
    return f"<mi>{token}</mi>" if token.isalpha() else f'<mo stretchy="false">{token}</mo>'


def _row(content: str) -> str:
    """Of one height whatever its letters, so that the terms' numbers line up."""
    return f'<mpadded height="0.85em" depth="0.3em">{content}</mpadded>'


def _symbol(symbol: str) -> str:
    letter, _, subscript = symbol.partition("_")
    if subscript:
        return f"<msub><mi>{letter}</mi><mtext>{subscript}</mtext></msub>"
    return f"<mi>{symbol}</mi>"
