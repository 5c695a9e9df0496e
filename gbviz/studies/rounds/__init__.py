"""One fit, looked at round by round."""
