"""Everything that decides a fit, apart from the data."""

from dataclasses import FrozenInstanceError, dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

from gbviz.arrays import Floats
from gbviz.core.losses import LeafRule, Loss
from gbviz.data.phrases import counted, listed
from gbviz.errors import InputError
from gbviz.models.inputs import name_rows
from gbviz.models.parameters import ABOUT, Parameters
from gbviz.models.tasks import REGRESSION, Task

XGBOOST_PENALTY = 1.0  # its own default for λ


@dataclass(kw_only=True, unsafe_hash=True)
class Settings(Parameters):
    """The estimators' parameters, checked when made, and fixed from then on."""

    engine: str = "gbviz"
    task: Task = REGRESSION
    random_state: int | None = 0
    native: tuple[tuple[str, Any], ...] = ()  # XGBoost's own parameters, which overrule the rest

    def __post_init__(self) -> None:
        for name, about in ABOUT.items():
            value, rule = getattr(self, name), about.rule
            if not rule.holds(value):
                raise InputError(f"{name} must be {rule.wanted}, not {value!r}.")
            if isinstance(value, Real):
                vars(self)[name] = rule.kind(value)
        self.make_loss()

    def __setattr__(self, name: str, value: object) -> None:
        if name in vars(self):  # `frozen` is closed to a subclass of what the estimators change
            raise FrozenInstanceError(name)
        vars(self)[name] = value

    @property
    def threads(self) -> int:
        """The number of threads that `n_jobs` stands for on this machine."""
        jobs = self.n_jobs or 1
        if jobs > 0:
            return jobs
        from joblib import cpu_count  # slow to import; it heeds a container's limit

        return max(1, int(cpu_count()) + 1 + jobs)

    @cached_property
    def leaf_rule(self) -> LeafRule:
        """How a leaf gets its value: as `line_search` asks, or else by the loss's own rule."""
        loss = self.make_loss()
        if self.line_search == "auto" or loss.hessian_is_one or not self.task.takes_line_search:
            return loss.leaf_rule
        return LeafRule.LINE_SEARCH if self.line_search else LeafRule.NEWTON

    def penalty(self, loss: Loss) -> float:
        """Returns the leaf penalty λ for a round that uses this loss."""
        if self.l2_regularization != "auto":
            return self.l2_regularization
        if self.leaf_rule is LeafRule.LINE_SEARCH:
            return 0.0
        if self.engine == "xgboost" and not self.task.classes:  # whose losses already include it
            return loss.penalty + XGBOOST_PENALTY
        return loss.penalty

    def make_loss(self, scale: float = 1.0) -> Loss:
        """Returns the chosen loss with its parameters, for a target divided by `scale`."""
        loss = self.task.find_loss(self.loss)
        chosen: dict[str, Any] = {name: getattr(self, name) for name in loss.takes}
        if loss.uses_delta and self.delta != "auto":
            # Beyond these bounds a loss is absolute or squared error to the last bit, or overflows.
            chosen |= {"delta": min(max(self.delta / scale, 1e-15), 1e50), "auto": False}
        return replace(loss, **chosen) if chosen else loss

    def check_suited(
        self, y: Floats, source: Any = None, noun: str = "row", mend: str = "Correct or remove them"
    ) -> None:
        """Raises if the loss cannot take some labels. The index of `source` names their rows."""
        loss, losses = self.make_loss(), self.task.losses
        if (bad := loss.unsuited(y)).any():
            same_link = [each() for each in losses.values() if each.link is loss.link]
            suited = [each.label for each in same_link if not each.unsuited(y).any()]
            raise InputError(
                f"The {loss.label} loss needs labels that are {loss.needs}, which rules out "
                f"{bad.sum():,} of {counted(len(y), 'row')}: {name_rows(bad, source, y, noun)}. "
                f"{mend}, or choose {listed(suited, 'or') or losses[self.task.baseline].label}."
            )
