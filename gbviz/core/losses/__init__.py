"""The losses. `regression` has those that people know, and `base` says what any must provide."""

from gbviz.core.losses.base import LOSSES as LOSSES
from gbviz.core.losses.base import LeafRule as LeafRule
from gbviz.core.losses.base import Loss as Loss
from gbviz.core.losses.regression import AbsoluteError as AbsoluteError
from gbviz.core.losses.regression import Huber as Huber
from gbviz.core.losses.regression import PseudoHuber as PseudoHuber
from gbviz.core.losses.regression import Quantile as Quantile
from gbviz.core.losses.regression import SquaredError as SquaredError
from gbviz.core.losses.regression import Tukey as Tukey
from gbviz.core.losses.residual import ResidualLoss as ResidualLoss

# isort: split
# Menus list the losses in the order of their import.
from gbviz.core.losses.amounts import Gamma as Gamma
from gbviz.core.losses.amounts import Poisson as Poisson
from gbviz.core.losses.amounts import Tweedie as Tweedie
from gbviz.core.losses.classes import Exponential as Exponential
from gbviz.core.losses.classes import LogLoss as LogLoss
from gbviz.core.losses.classes import RobustLogLoss as RobustLogLoss
