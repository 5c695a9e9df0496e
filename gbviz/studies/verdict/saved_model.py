"""The errors of a model that comes from a file. It cannot be refitted, so it is only scored."""

import numpy as np

from gbviz.studies.metrics import ErrorRate
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.verdict.aims import metric_for
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.wording import counted, number


def saved_model_note(name: str, replay: Replay, verdict: Verdict) -> str:
    """Its error on the replay's rows, beside the one that the verdict expects of its advice."""
    data, rows = replay.dataset, np.arange(len(replay.dataset))
    predicted = replay.model.predict(data.features)
    scored = data.target, np.ones(len(data)), len(data.classes)
    metric = metric_for(verdict.aim, replay.task)(*scored)
    error = metric(rows, predicted)
    text = f"On these {counted(len(data), 'row')}, the {metric.name} of your model {name} is "
    text += number(error)
    if data.classes:
        text += (
            f", and its class is right {1 - ErrorRate(*scored)(rows, predicted):.1%} of the time"
        )
    if metric.name != verdict.metric:  # one takes the target for classes, and the other does not
        return f"{text}."
    text += f". On new rows, the advised model's will be about {number(verdict.expected_error)}"
    if error > verdict.expected_error:
        return f"{text}, which is better."
    return f"{text}. Yours is ahead only if it was not trained on these rows."
