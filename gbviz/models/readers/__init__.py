"""Other libraries' models as ours, so that one piece of code predicts with and draws them all.

`opening.read_model` is the way in. Each reader gives a `Booster`, which becomes a `Model`.
`misreading` then checks against the rows that the model was read as it was trained.
"""
