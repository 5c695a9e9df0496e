"""What "Show the code" shows: textbook.py, a step's lines in it, and the step's own script."""

import ast
import textwrap
from functools import cache
from importlib.resources import files
from numbers import Integral

from gbviz.story.figure import Figure, Frame
from gbviz.story.text import Step


@cache
def textbook() -> str:
    return (files("gbviz.core") / "textbook.py").read_text(encoding="utf-8")


def marked_lines(wanted: list[str]) -> list[int]:
    """The lines, from 1, of each function that is named, and those that hold any other text."""
    functions = {
        node.name: range(node.lineno, (node.end_lineno or 0) + 1)
        for node in ast.parse(textbook()).body
        if isinstance(node, ast.FunctionDef)
    }
    lines, marked = textbook().splitlines(), set[int]()
    for text in wanted:
        found = functions.get(text) or [n for n, line in enumerate(lines, 1) if text in line]
        if not found:
            raise LookupError(f"textbook.py has no line with {text!r}.")
        marked.update(found)
    return sorted(marked)


def data_lines(figure: Figure) -> str:
    """The step's arrays, to the last digit."""
    lines = []
    for name, values in figure.data.items():
        rows = textwrap.indent(textwrap.fill(repr(values.tolist())[1:-1], 96), "    ")
        lines.append(f"{name} = np.array([\n{rows}\n])\n")
    return "".join(lines)


def given_lines(frame: Frame) -> str:
    return "".join(f"{name} = {value!r}\n" for name, value in frame.given.items())


def script_lines(step: Step, figure: Figure) -> str:
    """Computes and prints the numbers that are on the screen."""
    prints = []
    for name, value in figure.frames[0].numbers.items():
        digits = "" if isinstance(value, Integral) else f":z.{figure.decimals}f"
        prints.append(f'print(f"{name} = {{{name}{digits}}}")\n')
    return f"{step.script}\n{''.join(prints)}"
