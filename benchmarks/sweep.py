"""What a curve of the outlier chart costs, beside the bare XGBoost fits that it is made of."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import xgboost

from benchmarks.timing import interleaved, print_table
from gbviz.data.dataset import Dataset
from gbviz.figures.sweep_charts import sweep_chart
from gbviz.scenes.scene import Scene
from gbviz.studies.progress import finish
from gbviz.studies.sweep.plan import Sweep


def curve(sweep: Sweep) -> None:
    """Corrupting, fitting, scoring, and the chart as it goes to the browser."""
    sweep_chart(finish(sweep.run()), sweep=sweep).to_json()


def bare_fits(sweep: Sweep, datasets: list[Dataset]) -> None:
    settings = sweep.settings
    parameters = {
        "learning_rate": settings.learning_rate,
        "max_depth": settings.max_depth,
        "min_child_weight": settings.min_samples_leaf,
        "nthread": 1,
    }
    for data in datasets:
        X, y = data.features.to_numpy(), data.target[data.is_train]

        delta = y.std() / 4

        def pseudo_huber(scores, _, y=y, delta=delta):
            weight = 1 / np.sqrt(1 + ((y - scores) / delta) ** 2)
            return weight * (scores - y), weight

        booster = xgboost.train(
            parameters,
            xgboost.DMatrix(X[data.is_train], y, nthread=1),
            settings.n_estimators,
            obj=pseudo_huber if sweep.losses == ("pseudo_huber",) else None,
        )
        booster.inplace_predict(X[data.is_test])


def rows() -> Iterator[list[str]]:
    for key in ("steps", "classic"):
        scene = Scene.of({"data": key})
        whole = scene.sweep(scene.built_in())
        datasets = [scene.corruption.apply(whole.dataset, count) for count in whole.counts]
        for place, loss in zip(("first", "second"), whole.losses, strict=True):
            sweep = replace(whole, losses=(loss,), repeats=1, oracle=False)
            work = {
                "ours": lambda s=sweep: curve(s),
                "bare": lambda s=sweep, d=datasets: bare_fits(s, d),
            }
            interleaved(work, 1)
            ours, bare = interleaved(work, 9).values()
            name = f"{whole.dataset.name}, {place} curve ({loss})"
            yield [name, f"{1000 * ours:.0f} ms", f"{1000 * bare:.0f} ms", f"{ours / bare:.2f}×"]


if __name__ == "__main__":
    print_table(["Curve", "gbviz", "Bare XGBoost", "Ratio"], rows())
