"""The errors of a model that comes from a file. It cannot be refitted, so it is only scored."""

import numpy as np

from gbviz.studies.rounds.replay import Replay
from gbviz.studies.verdict.aims import GOALS
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.verdict.scores import summary_for
from gbviz.studies.wording import counted, number


def saved_model_note(name: str, replay: Replay, verdict: Verdict) -> str:
    """States a saved model's error on the replay's rows, beside that of the advised model."""
    data, rows = replay.dataset, np.arange(len(replay.dataset))
    predicted = replay.model.predict(data.features)
    scored = data.target, np.ones(len(data)), len(data.classes)
    goals = GOALS[replay.task.name]  # the model's task may lack the verdict's aim
    goal = goals.get(verdict.aim, goals["typical"])
    metric = goal.metric(*scored)
    error = metric(rows, predicted)
    text = f"On these {counted(len(data), 'row')}, the {metric.name} of your model {name} is "
    text += number(error)
    text += summary_for(replay.task).accuracy_clause(metric, predicted)
    if metric.name != verdict.metric:  # one takes the target for classes, and the other does not
        return f"{text}."
    text += f". On new rows, the advised model's will be about {number(verdict.expected_error)}"
    if error > verdict.expected_error:
        return f"{text}, which is better."
    return f"{text}. Yours is ahead only if it was not trained on these rows."
