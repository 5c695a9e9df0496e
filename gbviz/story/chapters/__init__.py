"""The figures of the steps. Each function has the name of its step in text.toml."""
