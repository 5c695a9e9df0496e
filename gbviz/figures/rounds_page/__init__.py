"""The charts of the Rounds page: one fit, round by round."""
