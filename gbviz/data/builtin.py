"""The data sets that come with gbviz: generated ones, and real tables that dependencies ship."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import logsumexp, softmax

from gbviz.arrays import Floats, Ints, Mask
from gbviz.data import shapes
from gbviz.data.dataset import TEST_SHARE, Dataset
from gbviz.errors import InputError

# The five steps are uniform on 10–15, 20–25, 0–5, 30–32 and 13–17.
_STEP_MIDDLES: Floats = np.array([12.5, 22.5, 2.5, 31.0, 15.0])
_STEP_HEIGHTS: Floats = np.array([5.0, 5.0, 5.0, 2.0, 4.0])
_MARKERS = ("dots", "squares", "triangles")  # a made-up class is named as it is drawn


class Drawn(NamedTuple):
    """Random rows of a generated data set."""

    features: pd.DataFrame
    target: Floats
    truth: Floats  # what a perfect model would predict


class _ClassicTable(NamedTuple):
    features: pd.DataFrame
    target: Floats
    slopes: Floats
    is_test: Mask


@dataclass(frozen=True)
class Source:
    """A built-in data set's title, its description, and any classes."""

    title: str
    about: str
    classes: tuple[str, ...] = field(default=(), kw_only=True)


@dataclass(frozen=True)
class Generated(Source, ABC):
    """A built-in data set whose rows are drawn at random, so that the truth is known."""

    rows: int  # for training, by default
    noise: float = field(default=1.0, kw_only=True)

    @abstractmethod
    def draw(self, rows: int, noise: float, seed: int) -> Drawn:
        """Returns so many random rows, with this multiple of the usual noise."""


@dataclass(frozen=True)
class Curve(Generated):
    """Generated amounts: target = truth(features) + noise × scatter(features)."""

    features: Callable[[Generator, int], pd.DataFrame]
    truth: Callable[[pd.DataFrame], Floats]
    scatter: Callable[[Generator, pd.DataFrame], Floats] = lambda _, rows: np.zeros(len(rows))
    # For a target that is never negative: draws one from its mean and a dispersion.
    amounts: Callable[[Generator, Floats, float], Floats] | None = None

    def draw(self, rows: int, noise: float, seed: int) -> Drawn:
        rng = np.random.default_rng(seed)
        features = self.features(rng, rows)
        truth = self.truth(features)
        if self.amounts:
            return Drawn(features, self.amounts(rng, truth, max(noise**2, 1e-12)), truth)
        return Drawn(features, truth + noise * self.scatter(rng, features), truth)


@dataclass(frozen=True)
class Clouds(Generated):
    """Generated classes. A row lies near one of its class's centres, so its odds are known."""

    centres: Callable[[], Floats]
    blur: float

    def draw(self, rows: int, noise: float, seed: int) -> Drawn:
        rng = np.random.default_rng(seed)
        centres, blur = self.centres(), self.blur * noise + 1e-6
        target = rng.permutation(rows) % len(centres)
        points = rng.normal(centres[target, rng.integers(centres.shape[1], size=rows)], blur)
        # The rest of the squared distance is the same for every centre, and cancels.
        near = (
            of_class @ points.T - np.square(of_class).sum(axis=1)[:, None] / 2
            for of_class in centres
        )
        truth = softmax([logsumexp(of_class / blur**2, axis=0) for of_class in near], axis=0)
        return Drawn(
            _numbered(points), target.astype(float), truth[1] if len(truth) == 2 else truth
        )


@dataclass(frozen=True)
class Real(Source):
    """A real table that one of our dependencies ships, with the name of its target."""

    table: Callable[[], pd.DataFrame]
    target: str


def load(key: str, rows: int | None = None, noise: float | None = None, seed: int = 0) -> Dataset:
    """Returns the built-in data set that has this key, with some of its rows held out.

    A generated set has `rows` training rows and fresh ones to test on. A real one is split.
    """
    if key not in BUILT_IN:
        raise InputError(f"There is no built-in data {key!r}. Choose from {', '.join(BUILT_IN)}.")
    source = BUILT_IN[key]
    classes = source.classes
    if isinstance(source, Real):
        features = source.table()
        target = features.pop(source.target).to_numpy(dtype=float)
        return Dataset.of(source.title, features, target, source.target, seed=seed, classes=classes)

    rows = source.rows if rows is None else rows
    noise = source.noise if noise is None else noise
    if key == "classic" and isinstance(source, Curve) and (rows, seed) == (source.rows, 0):
        features, target, _, is_test = _classic_table()
        target = target + noise * source.scatter(np.random.default_rng(seed), features)
        return Dataset.of(source.title, features, target, is_test=is_test)

    test_rows = max(2, round(rows * TEST_SHARE / (1 - TEST_SHARE)))
    train, test = source.draw(rows, noise, 2 * seed), source.draw(test_rows, noise, 2 * seed + 1)
    features = pd.concat([train.features, test.features])
    target = np.concatenate([train.target, test.target])
    name, is_test = "class" if classes else "y", np.arange(len(target)) >= rows
    return Dataset.of(source.title, features, target, name, is_test=is_test, classes=classes)


def _even_steps(_: Generator, rows: int) -> pd.DataFrame:
    """Returns x for the five steps: 0…49 for 50 rows, or as evenly over the same five blocks."""
    block, place = np.divmod(np.linspace(0, 50, rows, endpoint=False), 10)
    return pd.DataFrame({"x": 10 * block + (place if rows == 50 else 0.9 * place)})


def _step_of(features: pd.DataFrame) -> Ints:
    """Returns which of the five steps each row lies on."""
    return (features["x"].to_numpy() // 10).astype(np.int64)


def _steps(features: pd.DataFrame) -> Floats:
    """Returns the true level of each row of the five steps."""
    return _STEP_MIDDLES[_step_of(features)]


def _step_scatter(rng: Generator, features: pd.DataFrame) -> Floats:
    """Returns uniform noise as wide as each row's step is high."""
    return _STEP_HEIGHTS[_step_of(features)] * rng.uniform(-0.5, 0.5, len(features))


def _uniform_x(rng: Generator, rows: int) -> pd.DataFrame:
    """Returns one feature, x, drawn uniformly from 0 to 10 and sorted."""
    return pd.DataFrame({"x": np.sort(rng.uniform(0, 10, rows))})


def _of_x(curve: Callable[[Floats], Floats]) -> Callable[[pd.DataFrame], Floats]:
    """Turns a function of x into a function of a frame that has the column "x"."""
    return lambda features: curve(features["x"].to_numpy())


def _step_and_ramp(x: Floats) -> Floats:
    """Returns a curve with two flat levels and then a slope."""
    return np.where(x < 3, 1.0, np.where(x < 5, 5.0, x - 3))


def _numbered(values: Floats) -> pd.DataFrame:
    """Returns an array as a frame with the columns x1, x2…"""
    return pd.DataFrame(values, columns=[f"x{i + 1}" for i in range(values.shape[1])])


def _hill_and_hollow(features: pd.DataFrame) -> Floats:
    """Returns a surface over two features, with a Gaussian hill and a Gaussian hollow."""
    a, b = features.to_numpy().T
    hill = np.exp(-((a - 1) ** 2 + (b - 1) ** 2) / 2)
    hollow = np.exp(-((a + 1) ** 2 + (b + 1) ** 2))
    return np.asarray(10 * hill - 8 * hollow)


def _friedman(features: pd.DataFrame) -> Floats:
    """Returns Friedman's first test function, of the first five features."""
    a, b, c, d, e = features.to_numpy().T[:5]
    return np.asarray(10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e)


def _gaussian(sd: float) -> Callable[[Generator, pd.DataFrame], Floats]:
    """Returns a function that draws Gaussian noise with this standard deviation for each row."""
    return lambda rng, features: rng.normal(0, sd, len(features))


def _counts(rng: Generator, mean: Floats, dispersion: float) -> Floats:
    """Draws Poisson counts with these means, and a variance of `dispersion` times the mean."""
    return np.asarray(dispersion * rng.poisson(mean / dispersion), dtype=float)


def _policies(rng: Generator, rows: int) -> pd.DataFrame:
    """Draws the features of made-up car insurance policies."""
    return pd.DataFrame({
        "age": rng.integers(18, 80, rows),
        "car value": rng.lognormal(9.7, 0.5, rows).round(-2),
        "km a year": rng.gamma(4, 3000, rows).round(-2),
        "area": rng.choice(["city", "town", "country"], rows),
    })  # fmt: skip


def _risk(policies: pd.DataFrame) -> Floats:
    """Returns each insurance policy's expected yearly claims."""
    age, value, distance, area = (column.to_numpy() for _, column in policies.items())
    youth, place = 1 + 5 * np.exp((18 - age) / 8), np.where(area == "city", 2.0, 1.0)
    return np.asarray(400 * youth * place * (value / 16_000) * (0.2 + distance / 15_000))


def _claims(rng: Generator, mean: Floats, dispersion: float) -> Floats:
    """Draws yearly claims: a Poisson number, each of exponential size (Tweedie, power 1.5)."""
    size = 52 * dispersion * np.sqrt(mean)
    return np.asarray(rng.gamma(rng.poisson(mean / size), size)).round(2)


@cache
def _classic_table() -> _ClassicTable:
    """Returns the data and the split of the well-known Huber experiment."""
    from sklearn.datasets import make_regression
    from sklearn.model_selection import train_test_split

    X, y, slopes = make_regression(1000, 5, n_informative=4, coef=True, random_state=1234)
    rows = np.arange(len(y))
    _, test_rows = train_test_split(rows, test_size=0.3, random_state=18)
    return _ClassicTable(_numbered(X), y, slopes, np.isin(rows, test_rows))


def _diabetes() -> pd.DataFrame:
    from sklearn.datasets import load_diabetes

    table: pd.DataFrame = load_diabetes(as_frame=True, scaled=False).frame
    return table.rename(columns={"target": "progression"})


def _tumours() -> pd.DataFrame:
    """Returns scikit-learn's breast cancer table, with a diagnosis of 1 for malignant."""
    from sklearn.datasets import load_breast_cancer

    table: pd.DataFrame = load_breast_cancer(as_frame=True).frame
    return table.assign(diagnosis=1 - table.pop("target"))


def _clouds(title: str, about: str, centres: Callable[[], Floats], blur: float) -> Clouds:
    """Returns a generated data set of 300 rows whose classes lie around these centres."""
    return Clouds(title, about, 300, centres, blur, classes=_MARKERS[: len(centres())])


def _tips() -> pd.DataFrame:
    from plotly.data import tips

    table: pd.DataFrame = tips()
    return table


BUILT_IN: dict[str, Generated | Real] = {
    "steps": Curve(
        "Five steps",
        "Five flat blocks with a little noise.",
        50,
        _even_steps,
        _steps,
        _step_scatter,
    ),
    "sine": Curve(
        "Noisy sine",
        "A smooth wave, built from steps.",
        150,
        _uniform_x,
        _of_x(np.sin),
        _gaussian(0.3),
    ),
    "ramp": Curve(
        "Step and ramp",
        "Jumps are easy for a tree, and slopes are hard.",
        150,
        _uniform_x,
        _of_x(_step_and_ramp),
        _gaussian(0.35),
    ),
    "fan": Curve(
        "Growing noise",
        "The noise grows with x. Try the quantile loss.",
        300,
        _uniform_x,
        _of_x(lambda x: x * np.sin(x)),
        lambda rng, features: rng.normal(0, 0.3 + 0.3 * features["x"].to_numpy()),
    ),
    "surface": Curve(
        "Two-feature surface",
        "A hill and a hollow, seen from above as maps.",
        600,
        lambda rng, rows: _numbered(rng.uniform(-3, 3, (rows, 2))),
        _hill_and_hollow,
        _gaussian(0.6),
    ),
    "classic": Curve(
        "Classic regression",
        "scikit-learn's make_regression: five features, of which four matter.",
        700,
        lambda rng, rows: _numbered(rng.standard_normal((rows, 5))),
        lambda features: features.to_numpy() @ _classic_table().slopes,
        _gaussian(20.0),
        noise=0.0,
    ),
    "friedman": Curve(
        "Friedman #1",
        "Ten features, of which five matter, with an interaction (Friedman, 1991).",
        700,
        lambda rng, rows: _numbered(rng.uniform(0, 1, (rows, 10))),
        _friedman,
        _gaussian(1.0),
    ),
    "counts": Curve(
        "Counts",
        "Whole numbers from 0 that scatter more where they are larger. Poisson's loss suits them.",
        200,
        _uniform_x,
        _of_x(lambda x: np.exp(0.6 + 1.3 * np.sin(x) + 0.12 * x)),
        amounts=_counts,
    ),
    "claims": Curve(
        "Insurance claims",
        "Made-up yearly claims: 60% are 0, and a few are huge. Tweedie's loss suits them.",
        2000,
        _policies,
        _risk,
        amounts=_claims,
    ),
    "diabetes": Real(
        "Diabetes",
        "442 patients' progression after a year (Efron and others, 2004), from scikit-learn.",
        _diabetes,
        "progression",
    ),
    "tips": Real(
        "Restaurant tips", "244 bills and tips (Bryant and Smith, 1995), from plotly.", _tips, "tip"
    ),
    "moons": _clouds("Two moons", "Two classes that hook into each other.", shapes.moons, 0.2),
    "circles": _clouds("Two circles", "One class in a ring round the other.", shapes.circles, 0.13),
    "xor": _clouds(
        "XOR", "Neither feature says anything alone, so stumps cannot learn it.", shapes.xor, 0.13
    ),
    "spiral": _clouds("Spiral", "Two arms, which take many trees to trace.", shapes.spiral, 0.05),
    "blobs": _clouds("Three blobs", "Three classes, with a tree each a round.", shapes.blobs, 0.5),
    "tumours": Real(
        "Breast tumours",
        "569 biopsies, benign or malignant (Street, Wolberg and Mangasarian, 1993), from "
        "scikit-learn.",
        _tumours,
        "diagnosis",
        classes=("benign", "malignant"),
    ),
}
