import pickle
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gbviz import BoostingRegressor, InputError, XGBoostRegressor
from gbviz.core.formula import read_formula
from gbviz.core.formula.calculus import differentiate
from gbviz.core.formula.syntax import FUNCTIONS, evaluate, parse
from gbviz.core.losses import AbsoluteError, Huber, PseudoHuber, Quantile, SquaredError, Tukey
from gbviz.models.settings import Settings

pytestmark = pytest.mark.filterwarnings("error")
both_engines = pytest.mark.parametrize("estimator", [BoostingRegressor, XGBoostRegressor])

TYPED = {
    SquaredError(): "r^2/2",
    AbsoluteError(): "abs(r)",
    Quantile(quantile=0.8): "max(0.8*r, -0.2*r)",
    Huber(): "min(abs(r), delta) * (abs(r) - min(abs(r), delta)/2)",
    PseudoHuber(): "δ² * (sqrt(1 + (r/δ)²) − 1)",
    Tukey(): "delta**2/6 * (1 - (1 - min((r/delta)**2, 1))**3)",
}
ROBUST = [
    "log(cosh(r/delta))",
    "1e-40 * log(cosh(r/delta)) + 1e20",
    "1e60 * abs(r) - 3",
    "max(abs(r) - delta, 0)",
    "max(2*r, -r*1.5)",
    "sqrt(abs(r))",
    "log(1 + r^2)",
    "1 - e^(-(r/delta)^2)",
    "min(r^2, delta^2)",
    "log(1 + exp(r)) + log(1 + exp(-r))",
]
STEEP = ["r^4", "abs(r)^1.5", "exp(r) - r - 1", "exp(r^2)", "r^2 + abs(r)", "cosh(r/delta)"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(700, 2))
    y = 500 + 80 * (np.sin(4 * X[:, 0]) + 2 * X[:, 1] ** 2 + rng.normal(0, 0.1, 700))
    return X[:400], y[:400], X[400:], y[400:]


@pytest.mark.parametrize(("built_in", "text"), TYPED.items())
def test_a_typed_copy_of_a_built_in_loss_has_its_values_and_its_nature(built_in, text):
    typed, built_in = (replace(loss, delta=0.7) for loss in (read_formula(text), built_in))
    r = np.linspace(-3, 3, 40)
    for method in ("value_at", "derivative_at", "hessian_at", "step_hessian_at"):
        assert getattr(typed, method)(r) == pytest.approx(getattr(built_in, method)(r), abs=1e-6)
    for trait in ("uses_delta", "robust", "convex", "kinked", "degree", "floor", "ceiling"):
        assert getattr(typed, trait) == getattr(built_in, trait), trait
    assert typed.tuning == pytest.approx(built_in.tuning, rel=0.04)


@both_engines
@pytest.mark.parametrize("built_in", [SquaredError(), PseudoHuber(), Tukey()])
@pytest.mark.parametrize("delta", ["auto", 150.0])
def test_typed_losses_score_like_the_built_in_ones(estimator, built_in, delta, table):
    X, y, *test = table
    y = y + 600 * (np.arange(len(y)) % 40 == 0) * built_in.robust
    typed, named = (
        estimator(loss, delta=delta).fit(X, y).score(*test)
        for loss in (TYPED[built_in], built_in.name)
    )
    assert typed == pytest.approx(named, abs=0.01)


@both_engines
@pytest.mark.parametrize("text", ROBUST)
def test_robust_formulas_shrug_off_a_label_a_million_spreads_away(estimator, text, table):
    X, y, *test = table
    y = np.append(y[:-1], 1e6 * y.std())
    assert read_formula(text).robust
    assert estimator(text, n_estimators=25, learning_rate=0.3).fit(X, y).score(*test) > 0.93


@both_engines
@pytest.mark.parametrize("text", STEEP)
def test_steep_formulas_fit_clean_labels_and_stay_finite_on_wild_ones(estimator, text, table):
    X, y, *test = table
    model = estimator(text, n_estimators=25, learning_rate=0.3)
    assert not read_formula(text).robust
    assert model.fit(X, y).score(*test) > 0.93
    wild = model.set_params(n_estimators=3).fit(X, np.append(y[:-1], 1e9))
    assert np.isfinite(wild.predict(X)).all()


@both_engines
def test_units_and_constants_change_nothing(estimator, table):
    X, y, *_ = table
    options = {"n_estimators": 15, "n_iter_no_change": 3, "random_state": 0}
    plain = estimator("log(1 + r^2)", **options).fit(X, y).predict(X)
    other = estimator("1e30 + log(1 + r^2) / 1e9", **options).fit(X, y * 1e-7 + 3).predict(X)
    assert (other - 3) * 1e7 == pytest.approx(plain, rel=1e-4)


def test_an_overflowing_formula_goes_on_as_a_straight_line():
    loss, r = read_formula("log(cosh(r/delta))"), np.array([-1e30, -1e6, 800.0, 1e6])
    assert loss.derivative_at(r) == pytest.approx(np.sign(r))
    assert loss.value_at(r) == pytest.approx(np.abs(r) - np.log(2))


def test_a_formula_is_typeset_with_its_derivative():
    loss = read_formula(" LOG(cosh(r/δ)) ")
    assert loss.name == "LOG(cosh(r/δ))"
    assert loss.latex == r"\log\left(\cosh\left(\frac{r}{\delta}\right)\right)"
    assert loss.derivative_latex == r"\frac{\tanh\left(\frac{r}{\delta}\right)}{\delta}"


@both_engines
def test_a_fitted_model_pickles(estimator, table):
    X, y, *_ = table
    model = estimator("log(cosh(r/delta))", n_estimators=5).fit(X, y)
    copy = pickle.loads(pickle.dumps(model))
    assert np.array_equal(copy.predict(X), model.predict(X))
    assert copy._model.loss_after() == model._model.loss_after()


def test_sympy_waits_for_a_formula_that_needs_it():
    script = """
import contextlib, sys
from gbviz.models.settings import Settings
for loss in ("huber", "hubr", "9**9**9**9", "r**3", "max(r, 0)"):
    with contextlib.suppress(ValueError):
        Settings(loss=loss)
sys.exit("sympy" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("hubber", "Did you mean 'huber'"),
        ("Pseudo-Huber", "Did you mean 'pseudo_huber'"),
        ("MSE", "Did you mean 'squared_error'"),
        ("", "must be one of"),
        ("r" + " " * 200, "too long"),
        ("+".join(["(r*r+r*r+r*r)"] * 8), "too long"),
        ("abs(" * 20 + "r" + ")" * 20, "too deep"),
        ("-" * 190 + "r", "too deep"),
        ("9**9**9**9", "not finite"),
        ("r**2 + 1/0", "not finite"),
        ("r**2 + 1e999", "not finite"),
        ("r**2 + exp(-1/(r - r))", "not finite"),
        ("(" * 5 + "r+r" + ")^12" * 5, "not finite"),
        ("len('r')", "cannot contain"),
        ("r.real", "cannot use 'real'"),
        ("r if r else 1", "cannot use 'if'"),
        ("1j * r", "cannot use 'j'"),
        ("ln(1 + r^2)", "Did you mean log"),
        ("x^2", "cannot use 'x'"),
        ("2r", "write products with"),
        ("abs(r", "brackets"),
        ("r // 2", "not arithmetic"),
        ("abs(*r)", "not arithmetic"),
        ("abs + r", "not arithmetic"),
        ("r(2)", "not arithmetic"),
        ("max(r)", "two arguments"),
        ("delta^2", "depend on the residual"),
        ("r", "minimum"),
        ("-r^2", "minimum"),
        ("(r - 0.001)^2", "minimum"),
        ("(r - delta + 1)^2", "when delta = 0.3"),
        ("r^2 * exp(-r^2)", "falls"),
        ("max(r, 0)", "both sides"),
        ("r - r", "both sides"),
        ("log(abs(r))", "not finite at r = 0"),
        ("sqrt(r)", "not finite"),
        ("-sqrt(2500 - r^2)", "not finite"),
        ("1e-200 * r^2", "too flat"),
    ],
)
def test_a_refusal_gives_its_reason(text, reason):
    with pytest.raises(InputError, match=reason):
        Settings(loss=text)


def assert_usable(loss):
    r = np.array([-1e30, -1e6, -3.0, -1e-3, 0.0, 1e-12, 0.5, 40.0, 1e30])
    for delta in (0.05, 1.0, 20.0):
        loss = replace(loss, delta=delta)
        assert np.isfinite(
            [loss.derivative_at(r), loss.hessian_at(r), loss.step_hessian_at(r)]
        ).all()
        assert (loss.step_hessian_at(r) >= 0).all()
    assert loss.latex
    assert loss.derivative_latex


PIECES = ["r", "delta", "δ", "2", "0", ".", "e", "1e308", " ", ",", *"+-*/^()", *FUNCTIONS]


@settings(max_examples=200)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_a_loss_or_an_input_error(text):
    with suppress(InputError):
        assert np.isfinite(Settings(loss=text).make_loss().derivative_at(np.ones(1))).all()


def compounds(parts):
    unary = [name for name, function in FUNCTIONS.items() if function.nin == 1]
    return st.one_of(
        st.builds("({}{}{})".format, parts, st.sampled_from("+-*/^"), parts),
        st.builds("{}({})".format, st.sampled_from(unary), parts),
        st.builds("{}({},{})".format, st.sampled_from(["max", "min"]), parts, parts),
    )


# Most leaves are even in r, or hardly any expression would be a loss.
LEAVES = ["abs(r)", "(r*r)", "(r/delta)^2", "r", "delta", "0", "1", "2", "0.5", "12", "1e30"]
EXPRESSIONS = st.recursive(st.sampled_from(LEAVES), compounds, max_leaves=8)


@settings(max_examples=150)
@given(EXPRESSIONS)
def test_any_expression_is_a_usable_loss_or_an_input_error(text):
    with suppress(InputError):
        assert_usable(read_formula(text))


@pytest.mark.parametrize("name", [*FUNCTIONS, "power"])
def test_each_function_has_the_right_derivative(name):
    calls = {"max": "max(r^2, r^4)", "min": "min(r^2, r^4)", "power": "(1 + r^2)^(0.3 + abs(r)/9)"}
    text = calls.get(name, f"{name}(0.2 + log(1 + r^2))")
    r, step = np.array([-2.2, -0.4, 0.3, 1.7]), 1e-6
    below, above = (evaluate(parse(text), r + shift, 1.0) for shift in (-step, step))
    assert read_formula(text).derivative_at(r) == pytest.approx(
        (above - below) / (2 * step), rel=1e-6
    )


@pytest.mark.parametrize(
    "tangle",
    [
        "sqrt(sqrt(((r + delta + 1)^12 + r)^12)^2)",
        "abs(exp(abs(cosh(max(r, abs(sinh(min(r, delta)^9)))))))",
        "2^(1e20 + r) * 2^(-r)",
        "exp(1e300 * log(r + r))",
        "((r + r)/r)^((r + r)/r * 1e15)",
    ],
)
def test_expressions_that_sympy_would_labour_over_are_sealed_from_it(tangle):
    assert differentiate(parse(tangle)).derivative_latex
