"""One module for each page. Its file name is its path in a link.

Learn stands alone. Each of the others has `show(session)`. Controls that no slider changes go in
`toolbar(session)`, which is drawn above it, and which a refit does not run again.
"""
